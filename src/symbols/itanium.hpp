// Calls the toolchain's demangler for the Itanium C++ ABI, but only on names that it can finish quickly.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace t2s {

// The whole demangled name. A symbol that is no C++ name, or that would grow unreasonably long, gives nothing. The
// bytes that the toolchain's demangler read and wrote for it are added to `work_bytes`.
std::optional<std::string> demangle_itanium(std::string_view symbol, std::uint64_t& work_bytes);

}  // namespace t2s
