// The report of the `sample` command of macOS.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_macos_sample(std::string_view head);
void read_macos_sample(Bundle& bundle, ReadContext& context);

}  // namespace t2s
