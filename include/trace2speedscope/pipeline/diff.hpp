// The diff command: what changed between two traces.
#pragma once

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

// Returns false if a function or the total grew by more than its threshold.
bool diff(Job& job);

}  // namespace t2s
