// A call graph for Graphviz, in the manner of pprof: one node for each function, sized by its self weight.
#pragma once

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_dot(const MetricView& profile, const WriteOptions& options, Output& out);

}  // namespace t2s
