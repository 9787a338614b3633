#include "io/signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include "cleanup.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s {
namespace {

std::atomic<bool> catching = false;
std::atomic<int> interrupts = 0;

extern "C" void on_fatal_signal(int number) {
  if (catching) {
    ++interrupts;
    return;
  }
  const posix::CleanupLock cleanup;
  for (const posix::CapturedChild& child : cleanup->children) posix::end_child(child);
  for (const std::string& path : cleanup->paths) ::unlink(path.c_str());
  write_standard_error(cleanup->notice);

  // The program dies of the same signal, which is how a shell knows, and it does so with the lock held.
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  std::signal(number, SIG_DFL);
  ::pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  std::raise(number);
  // The first process of a container is immune to its own signals.
  ::_exit(128 + number);
}

void handle(int number) {
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(number, SIG_IGN) != SIG_IGN) handle(number);
  }
}

void remove_on_signal(const std::string& path) {
  std::list<std::string> node{path};
  const posix::CleanupLock cleanup;
  cleanup->paths.splice(cleanup->paths.end(), node);
}

void keep_on_signal(const std::string& path) {
  std::list<std::string> node;
  const posix::CleanupLock cleanup;
  const auto found = std::find(cleanup->paths.begin(), cleanup->paths.end(), path);
  if (found != cleanup->paths.end()) node.splice(node.end(), cleanup->paths, found);
}

SignalNotice::SignalNotice(std::string line) : line_(std::move(line) + "\n") {
  const posix::CleanupLock cleanup;
  cleanup->notice = line_;
}

SignalNotice::~SignalNotice() {
  const posix::CleanupLock cleanup;
  cleanup->notice = {};
}

InterruptCatcher::InterruptCatcher() {
  interrupts = 0;
  catching = true;
  // A script's background job starts with SIGINT ignored, and `kill -INT` must still stop its recording.
  handle(SIGINT);
  // While we are suspended nobody reads the trace, and the traced process could not even exit.
  for (const int number : {SIGTSTP, SIGTTOU}) std::signal(number, SIG_IGN);
}

InterruptCatcher::~InterruptCatcher() {
  catching = false;
  for (const int number : {SIGTSTP, SIGTTOU}) std::signal(number, SIG_DFL);
}

int InterruptCatcher::count() { return interrupts; }

}  // namespace t2s
