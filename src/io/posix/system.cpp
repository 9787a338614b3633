#include "trace2speedscope/io/system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "io/signals.hpp"
#include "posix.hpp"

namespace t2s {

std::vector<std::string> start_program(int argc, const char* const* argv) {
  handle_signals();
  return {argv + std::min(argc, 1), argv + argc};
}

bool shell_expands_wildcards() { return true; }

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

OutputDiversion::OutputDiversion() : own_output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  if (own_output_ < 0 || ::dup2(STDERR_FILENO, STDOUT_FILENO) < 0) throw posix::failure("standard output", "redirect");
}

OutputDiversion::~OutputDiversion() {
  ::dup2(static_cast<int>(own_output_), STDOUT_FILENO);
  ::close(static_cast<int>(own_output_));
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

}  // namespace t2s
