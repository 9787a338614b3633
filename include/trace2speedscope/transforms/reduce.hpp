// Ways to give up detail for a smaller file. Each conserves the weight of every thread.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Within each slice of time, puts equal stacks together and similar ones side by side. Conserves the weight of every
// stack. The source must be canonical.
void coarsen_timeline(StackSource& source, Nanos slice);

// A stack lighter than `least` keeps the callers that it shares with that much weight, then [small], then its leaf.
// Conserves the self weight of every function.
void shorten_light_stacks(StackSource& source, Weight least);

// Leaves only each stack's leaf under [small], and of those only the functions with a self weight of `least` or more.
void keep_heavy_leaves(StackSource& source, Weight least);

}  // namespace t2s
