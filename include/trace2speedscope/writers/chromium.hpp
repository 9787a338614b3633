// Chromium's trace-event JSON: begin and end events in microseconds, all threads on one clock.
#pragma once

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_chromium(const MetricView& profile, const WriteOptions& options, Output& out);

}  // namespace t2s
