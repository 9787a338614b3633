// Restores the callers that a recorder cut off.
#pragma once

#include <cstdint>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Replaces [truncated] by the callers that a thread's neighbouring samples agree on. Returns the samples repaired.
std::uint64_t repair_truncated_stacks(StackSource& source);

}  // namespace t2s
