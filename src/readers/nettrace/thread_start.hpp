#pragma once

#include "trace2speedscope/model/frame.hpp"

namespace t2s::nettrace {

// Whether a whole stack of a user's thread can begin in this frame's module. A thread starts in the C library, in the
// loader or in the program itself, so a stack that begins anywhere else has lost its outer callers.
bool can_start_thread(const Frame& outermost);

}  // namespace t2s::nettrace
