// Decides what a thread was doing in each of its stacks.
#pragma once

#include <vector>

#include "evidence.hpp"

namespace t2s {

// Adds to `parked` the long waits that were still going on when the recording ended.
std::vector<Spent> sort_by_activity(const Recording& recording, MetricId metric, std::vector<Spent>& parked);

}  // namespace t2s
