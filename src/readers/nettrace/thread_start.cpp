#include "thread_start.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "trace2speedscope/base/text.hpp"

namespace t2s::nettrace {
namespace {

// glibc before 2.34 has its version in these names, and threads in a library of their own. musl is one file.
bool is_c_library_or_loader(std::string_view file) {
  constexpr std::array<std::string_view, 9> prefixes{"libc.so", "libc-2.", "libc.musl", "libpthread", "ld-linux",
                                                     "ld-2.",   "ld-musl", "ld.so",     "ld64.so"};
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [file](std::string_view prefix) { return file.starts_with(prefix); });
}

bool is_program(std::string_view path) {
  const std::string_view file = base_name(path);
  const bool is_library = file.ends_with(".so") || contains(file, ".so.") || file.ends_with(".dll");
  return path.starts_with('/') && !path.starts_with("/memfd:") && !is_library;
}

}  // namespace

bool can_start_thread(const Frame& outermost) {
  if (outermost.kind != FrameKind::native) return false;
  std::string_view path = outermost.module_path;
  remove_suffix(path, " (deleted)");
  // The same recorder runs on Windows, where every thread starts in ntdll.
  return is_c_library_or_loader(base_name(path)) || is_program(path) || equal_any_case(outermost.module, "ntdll");
}

}  // namespace t2s::nettrace
