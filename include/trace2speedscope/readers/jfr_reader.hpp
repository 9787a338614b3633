// Java Flight Recorder files, of the JDK and of async-profiler.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_jfr(std::string_view head);
void read_jfr(Bundle& bundle, ReadContext& context);

}  // namespace t2s
