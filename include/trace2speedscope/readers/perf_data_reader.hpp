// perf's binary recordings, which are read through the perf program.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_perf_data(std::string_view head);
void read_perf_data(Bundle& bundle, ReadContext& context);

}  // namespace t2s
