// What the POSIX files share.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s::posix {

// "name: cannot <action>: <reason>"
Error failure(std::string_view name, std::string_view action, int code = errno);

// For the files of /proc and /sys. The result is empty if the process has ended or is another user's, or if a container
// hides the file.
std::string read_if_allowed(const std::string& path);

inline int descriptor(const File& file) { return static_cast<int>(file.handle()); }

template <class Call>
auto retry_interrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace t2s::posix
