// The binary recordings of perf and of Android's simpleperf.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_perf_data(std::string_view head);
void read_perf_data(Bundle& bundle, ReadContext& context);

}  // namespace t2s
