// The "lines" member of our key in a speedscope file. speedscope_key.hpp gives its layout.
#pragma once

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/model/metric_view.hpp"

namespace t2s {

// `functions` are the frames that the viewer is given, and hold the function of every frame of `lines`.
void write_speedscope_lines(const MetricView& lines, const FrameTable& functions, bool all_threads, Output& out);

}  // namespace t2s
