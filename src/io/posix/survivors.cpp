#include "trace2speedscope/io/survivors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cleanup.hpp"
#include "posix.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {
namespace {

// Whoever reads our output waits until every copy of its pipe is closed.
void drop_inherited_files() {
  for (const std::string& name : list_folder("/dev/fd")) ::close(parse_integer<int>(name).value_or(-1));
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) ::open("/dev/null", O_RDWR);
}

}  // namespace

bool any_descendant_inherited(std::int64_t command_pid, std::string_view text) {
  const std::vector<std::string> entries = list_folder("/proc");
  return std::any_of(entries.rbegin(), entries.rend(), [&](const std::string& entry) {
    const std::optional<pid_t> pid = parse_integer<pid_t>(entry);
    return pid && ::getsid(*pid) == command_pid &&
           contains(posix::read_if_allowed(formatted("/proc/{}/environ", entry)), text);
  });
}

std::optional<std::int64_t> run_in_background(const std::function<void()>& work) {
  if (const pid_t pid = ::fork(); pid != 0) return pid > 0 ? std::optional<std::int64_t>(pid) : std::nullopt;
  // The copy must never return or throw: the destructors above it would remove the original's files.
  try {
    posix::Cleanup forgotten;
    {
      const posix::CleanupLock cleanup;
      forgotten.paths.swap(cleanup->paths);
      forgotten.children.swap(cleanup->children);
    }
    drop_inherited_files();
    if (::setsid() >= 0 && ::chdir("/") == 0) work();
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

}  // namespace t2s
