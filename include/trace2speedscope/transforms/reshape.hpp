// Transforms that change the shape of stacks. Each conserves the weight of every thread.
#pragma once

#include <cstdint>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// A call to a frame that is already on the stack returns to that frame. Conserves each function's self weight.
void collapse_recursion(StackSource& source);

void invert_stacks(StackSource& source);

// Subtrees lighter than `least` in the first metric go to their callers, or to [small] if they have none.
void fold_light_subtrees(StackSource& source, Weight least);

// Replaces the middle of deeper stacks with [too deep], and returns the samples affected. Conserves self weights.
std::uint64_t limit_depth(StackSource& source, std::uint32_t most_frames);

// Weighs every sample of the first metric 1.
void count_samples(StackSource& source);

}  // namespace t2s
