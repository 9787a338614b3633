// The one place that decides how much the readers keep, from what the command is going to show.
#pragma once

#include "destination.hpp"

namespace t2s {

// For writing a profile.
Needs needs_of(const Destination& destination, const Options& options);
// For a picture that shows the findings of `report`.
Needs needs_of_findings(const Options& options);
// For `top`.
Needs needs_of_top(const Options& options);
Needs needs_of_report(const Options& options);
Needs needs_of_check(const Options& options);
// For `info` and `diff`, which look only at sums.
Needs needs_of_sums(const Options& options);

// Whether the options need a function to be one frame: a recursive call has a line of its own, and each line is lighter
// than its function.
bool goes_by_functions(const Reshaping& wanted);

// Whether the output has time order. The options may have needed it of the readers when it has none.
bool shows_time(const Destination& destination, const Options& options);

}  // namespace t2s
