// The check command: whether the new side is slower than the old, judged against the noise between runs.
#pragma once

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

// Returns false for a regression.
bool check(Job& job);

}  // namespace t2s
