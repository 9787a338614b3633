// Reads trace events, as a bare array or in an object.
#pragma once

#include "trace.hpp"
#include "trace2speedscope/io/input.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::chromium {

// Adds the processes, the threads and the profiles' frames to the context's source.
Trace parse_trace(Input& input, ReadContext& context);

}  // namespace t2s::chromium
