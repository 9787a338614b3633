// A flame graph that is complete as a still image. Where scripts run, it also zooms and searches.
#pragma once

#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_svg(const MetricView& profile, const WriteOptions& options, Output& out);
// Widths follow the new profile, and colours the change.
void write_svg_difference(const Comparison& comparison, const WriteOptions& options, Output& out);

}  // namespace t2s
