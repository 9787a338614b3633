#include "cleanup.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>

#include "posix.hpp"

namespace t2s::posix {
namespace {

// A signal handler may not use a mutex.
std::atomic_flag cleanup_locked;
// It is never destroyed, since a signal may come while the program exits.
Cleanup* const cleanup = new Cleanup;

void sleep_a_millisecond() { ::poll(nullptr, 0, 1); }

bool is_running(pid_t pid) { return ::waitpid(pid, nullptr, WNOHANG) == 0; }

}  // namespace

CleanupLock::CleanupLock() {
  sigset_t all;
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &usual_mask_);
  while (cleanup_locked.test_and_set()) sleep_a_millisecond();
}

CleanupLock::~CleanupLock() {
  cleanup_locked.clear();
  ::pthread_sigmask(SIG_SETMASK, &usual_mask_, nullptr);
}

Cleanup* CleanupLock::operator->() const { return cleanup; }

void end_child(const CapturedChild& child) {
  using namespace std::chrono_literals;
  if (!is_running(child.pid)) return;
  ::kill(child.pid, SIGINT);
  // A child that waits for room in the pipe would never get to its exit, so its output is read and dropped.
  ::fcntl(child.output, F_SETFL, O_NONBLOCK);
  std::array<char, 16384> dropped{};
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  while (std::chrono::steady_clock::now() < deadline) {
    if (!is_running(child.pid)) return;
    if (::read(child.output, dropped.data(), dropped.size()) <= 0) sleep_a_millisecond();
  }
  ::kill(child.pid, SIGKILL);
  retry_interrupted([&] { return ::waitpid(child.pid, nullptr, 0); });
}

}  // namespace t2s::posix
