// The JVM has thousands of C++ functions, and no pattern in their names. Where a profile has no modules, as in folded
// stacks, only their callers tell them from the application's.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Gives those functions the runtime's origin. A function that has a module or a settled origin stays as it is.
void find_jvm_code(StackSource& source);

}  // namespace t2s
