// The XML that `xctrace export` makes of Instruments' Time Profiler.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_xctrace(std::string_view head);
void read_xctrace(Bundle& bundle, ReadContext& context);

}  // namespace t2s
