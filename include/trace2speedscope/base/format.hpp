// fmt's formatting, compiled once instead of in every file that builds a message.
#pragma once

#include <fmt/core.h>

#include <string>

namespace t2s {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace t2s
