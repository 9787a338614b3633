// Transforms that drop whole samples.
#pragma once

#include <vector>

#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

// By stack id.
using StackFlags = std::vector<bool>;

StackFlags stacks_passing_through(const StackTable& stacks, const FrameFlags& frames);
StackFlags stacks_ending_in(const StackTable& stacks, const FrameFlags& frames);

// Changes no other sample.
void drop_samples(StackSource& source, const StackFlags& dropped);

// Drops the samples that have none of the frames, and roots the others at their outermost.
void focus_on(StackSource& source, const FrameFlags& roots);

}  // namespace t2s
