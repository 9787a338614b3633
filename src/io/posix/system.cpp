#include "trace2speedscope/io/system.hpp"

#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <thread>

#include "io/leftovers.hpp"
#include "posix.hpp"

namespace t2s {
namespace {

// A signal handler may not allocate or lock, so the paths are in fixed slots.
struct Leftover {
  std::atomic<bool> armed = false;
  std::array<char, PATH_MAX> path{};
};

std::array<Leftover, 16> leftovers;
std::mutex leftovers_mutex;
std::atomic<bool> catching = false;
std::atomic<int> interrupts = 0;

extern "C" void on_fatal_signal(int number) {
  if (catching) {
    ++interrupts;
    return;
  }
  for (const Leftover& leftover : leftovers) {
    if (leftover.armed) ::unlink(leftover.path.data());
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle(int number) {
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

void remove_on_signal(const std::string& path) {
  const std::lock_guard lock(leftovers_mutex);
  for (Leftover& leftover : leftovers) {
    if (leftover.armed || path.size() >= leftover.path.size()) continue;
    std::copy_n(path.c_str(), path.size() + 1, leftover.path.data());
    leftover.armed = true;
    return;
  }
}

void keep_on_signal(const std::string& path) {
  const std::lock_guard lock(leftovers_mutex);
  for (Leftover& leftover : leftovers) {
    if (path == leftover.path.data()) leftover.armed = false;
  }
}

std::vector<std::string> start_program(int argc, const char* const* argv) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(number, SIG_IGN) != SIG_IGN) handle(number);
  }
  return {argv + std::min(argc, 1), argv + argc};
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::string temporary_folder() {
  const std::string folder = environment_variable("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
}

std::string user_cache_folder() {
  if (std::string folder = environment_variable("XDG_CACHE_HOME"); !folder.empty()) return folder;
  const std::string home = environment_variable("HOME");
  return home.empty() ? home : join_path(home, ".cache");
}

std::optional<std::size_t> terminal_width(Stream stream) {
  const int standard_descriptor = static_cast<int>(stream);
  if (::isatty(standard_descriptor) == 0) return std::nullopt;
  winsize size{};
  return ::ioctl(standard_descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void write_standard_error(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = posix::retry_interrupted([&] { return ::write(STDERR_FILENO, text.data(), text.size()); });
    if (count < 0) return;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string local_time_stamp() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  ::localtime_r(&now, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d_%H%M%S", &local)};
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
