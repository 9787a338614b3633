// Ways to give up detail for a smaller file. They take a source with one metric.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Within each slice of time, puts equal stacks together and similar ones side by side. Conserves the weight of every
// stack. The source must be canonical.
void coarsen_timeline(StackSource& source, Nanos slice);

// A stack lighter than `least_stack` keeps the callers that it shares with that much weight, then [small], then its
// leaf. Conserves the self weight of every function that has `least_leaf` or more; lighter leaves go too.
void shorten_light_stacks(StackSource& source, Weight least_stack, Weight least_leaf);

// All but the heaviest threads become one thread named [small] in each process, and the processes that keep no thread
// become one of that name. Conserves the weight of every stack. The source must be canonical.
void merge_light_threads(StackSource& source, std::size_t kept_threads);

}  // namespace t2s
