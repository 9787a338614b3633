// One line for each stack: its frames from the root, divided by semicolons, then its weight as an integer.
#pragma once

#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_folded(const MetricView& profile, const WriteOptions& options, Output& out);
// Two counts on each line, the old one first.
void write_folded_difference(const Comparison& comparison, const WriteOptions& options, Output& out);

}  // namespace t2s
