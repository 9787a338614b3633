// A nettrace samples a thread whether it runs or not, so on a busy machine its wall time says more of the machine than
// of the program. `record` notes what the system counted as each thread's CPU time, and these put that in its place.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Sets Thread::cpu_share where the CPU time is known. It has to come before any filter.
void find_cpu_shares(StackSource& source);

// Drops the samples that the readable view takes for waits.
void drop_known_waits(StackSource& source);

// For wall time without its waits: whether nearly all of it is of threads whose share is known.
bool knows_cpu_shares(const StackSource& source);
// Turns such wall time into CPU time.
void weigh_by_cpu_shares(StackSource& source);

}  // namespace t2s
