// The stages that go by patterns over names. Each warns of a pattern that matches nothing, and adds what it did to the
// source's About.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"
#include "view_stacks.hpp"

namespace t2s {

// Drops the samples of `waits`, and returns a sentence for the summary.
std::string drop_waits(StackSource& source, const StackFlags& waits, Diagnostics& diagnostics);

// --my-code
void apply_own_code(StackSource& source, const FrameNames& names, const std::vector<Pattern>& patterns,
                    Diagnostics& diagnostics);

// --include, --exclude and --exclude-leaf, and then --focus.
bool has_filters(const Reshaping& wanted);
void apply_filters(StackSource& source, const ViewStacks& stacks, const FrameNames& names, const Reshaping& wanted,
                   Diagnostics& diagnostics);
void apply_focus(StackSource& source, const FrameNames& names, const std::vector<Pattern>& patterns,
                 Diagnostics& diagnostics);

// --group, --preset and --fold.
bool has_groups(const Grouping& grouping);
void apply_groups(StackSource& source, const FrameNames& names, const Grouping& grouping, Diagnostics& diagnostics);

}  // namespace t2s
