// The fixed order of the stack transforms: repair, count, filter, take the view's stacks, focus, group and fold,
// project, collapse recursion, invert, fold light subtrees. Frames for processes and threads come after all of these.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "loader.hpp"

namespace t2s {

// Functions by their projected name and module.
using FunctionSet = std::set<std::pair<std::string, std::string>>;

// Leaves projected frames, and adds the summary's lines to the diagnostics.
// Returns the functions that match `watched` before the projection takes their raw names away.
FunctionSet reshape(Profile& profile, const Reshaping& wanted, UsualView usual_view, Diagnostics& diagnostics,
                    const std::vector<Pattern>& watched = {});

// The system counts a thread's CPU time over the whole recording, which says nothing of a window or of a filter's rest.
void forget_cpu_times_of_a_part(StackSource& source, const Options& options);

}  // namespace t2s
