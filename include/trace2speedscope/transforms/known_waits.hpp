// Tells from a stack whether its thread was waiting, for traces that sample threads whether they run or not.
#pragma once

#include <cstdint>

#include "trace2speedscope/transforms/filter.hpp"

namespace t2s {

enum class KnownWait : std::uint8_t {
  none,
  wait,
  plumbing,  // waits if its caller does
};

// Native waits are the blocking calls of macOS and Go.
KnownWait known_wait(const Frame& frame, bool with_native_waits = true);

// Whether a thread with that stack does nothing but wait. A heuristic.
StackFlags waiting_stacks(const StackSource& source);

}  // namespace t2s
