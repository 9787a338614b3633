// Turns one thread's slices into stacks. Each instant counts once, for the innermost slice that is open then.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "trace.hpp"
#include "trace2speedscope/model/stack_table.hpp"

namespace t2s::chromium {

struct SliceFaults {
  std::uint64_t never_ended = 0;
  std::uint64_t never_begun = 0;
  std::uint64_t overlapping = 0;
};

// Empties `events` into a list in which each slice follows those that it lies in.
std::vector<Slice> ordered_slices(ThreadEvents& events, const InternTable<Label>& labels, SliceFaults& faults);

using TakeStretch = std::function<void(Nanos start, Nanos end, StackId stack)>;
// `frames` has the frame of each label.
void nest_slices(std::span<const Slice> slices, std::span<const FrameId> frames, StackTable& stacks,
                 SliceFaults& faults, const TakeStretch& take);

}  // namespace t2s::chromium
