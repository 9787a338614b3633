#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace t2s {

// The toolchain's spelling of a mangled C++ name. Nothing if it is not one, or if it would take unreasonably long.
std::optional<std::string> demangle_itanium(std::string_view symbol);

}  // namespace t2s
