// The stages that go by patterns over names. Each warns of a pattern that matches nothing, and adds what it did to the
// source's About.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/transforms/filter.hpp"

namespace t2s {

// Drops the samples of `waits`, and returns a sentence for the summary.
std::string drop_waits(StackSource& source, const StackFlags& waits, Diagnostics& diagnostics);

// --include, --exclude, --exclude-leaf and --focus.
bool has_filters(const Reshaping& wanted);
void apply_filters(StackSource& source, const FrameNames& names, const Reshaping& wanted, Diagnostics& diagnostics);

// --group, --preset and --fold.
bool has_groups(const Grouping& grouping);
void apply_groups(StackSource& source, const FrameNames& names, const Grouping& grouping, Diagnostics& diagnostics);

}  // namespace t2s
