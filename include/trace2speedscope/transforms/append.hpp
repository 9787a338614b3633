// Adds profiles together.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Adds the samples of `other`, whose threads stay its own. Metrics of one name must have one unit, and become one.
void append_source(StackSource& source, StackSource other);

// Throws if the weights of a metric add up to more than the limit. It visits every run, so call it once after all
// sources have been appended.
void check_total_weights(const StackSource& source);

}  // namespace t2s
