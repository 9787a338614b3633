// The fixed order of the stack transforms: repair, count, filter, group and fold, project, collapse recursion, invert,
// fold light subtrees. Frames for processes and threads come after all of these.
#pragma once

#include "loader.hpp"

namespace t2s {

// Leaves projected frames, and adds the summary's lines to the diagnostics.
void reshape(Profile& profile, const Reshaping& wanted, Diagnostics& diagnostics);

}  // namespace t2s
