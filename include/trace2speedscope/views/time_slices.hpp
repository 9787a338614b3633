// Time in slices of equal length, counted from time zero. A slice holds what --from and --to at its edges would keep.
#pragma once

#include <algorithm>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// The shortest of 1, 2 or 5 times a power of ten that cuts the source's time into at most 250 slices, or so.
// Zero if no track has time.
Nanos slice_length_for(const StackSource& source);

// Calls visit(start of a slice, the part of the duration that lies in it).
template <class Visit>
void for_each_slice(Nanos start, Nanos duration, Nanos length, Visit visit) {
  const Nanos end = start + duration;
  for (Nanos slice = start - start % length; slice < end; slice += length)
    visit(slice, std::min(end, slice + length) - std::max(start, slice));
}

// Leaves one run for each slice and stack, in that order, which starts with its slice and has no duration. It may be
// applied again with a multiple of the length. With a length of zero, all of time is one slice.
void sum_in_slices(std::vector<Run>& runs, Nanos length);

}  // namespace t2s
