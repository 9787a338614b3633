// For an output that can show a profile with and without its waits. Once a stack has been grouped or folded, it no
// longer says whether it waited, so the waits of each thread move to a twin of that thread. Transforms keep threads.
#pragma once

#include "trace2speedscope/transforms/filter.hpp"

namespace t2s {

// Of N threads, thread N + i gets the waits of thread i. No thread may be added afterwards.
void set_waits_apart(StackSource& source, const StackFlags& waiting);

// The reverse, which gives up time order. Returns the weight of the waits.
Weight take_waits_back(StackSource& source);

}  // namespace t2s
