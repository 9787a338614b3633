#define FMT_HEADER_ONLY 1
#include "trace2speedscope/base/format.hpp"

#include <fmt/format.h>

namespace t2s {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace t2s
