// The text that `perf script` prints.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_perf_script(std::string_view head);
void read_perf_script(Bundle& bundle, ReadContext& context);

}  // namespace t2s
