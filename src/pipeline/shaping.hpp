// The fixed order of the stack transforms: repair, include and exclude, focus, group and fold, name, collapse
// recursion, invert, fold light subtrees. Frames for processes and threads come after all of these.
#pragma once

#include "loader.hpp"

namespace t2s {

// Also adds the lines of the summary that say what was read.
void reshape(Profile& profile, Job& job);

}  // namespace t2s
