// Gives up the least detail that makes an output fit. Only a writer knows its size, so this is a search that writes
// to a counter.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

struct Reduced {
  StackSource source;
  std::string remark;  // what was given up; empty if nothing
};

// Returns the size of the output, or any number over the limit as soon as it is passed.
using MeasureSize = std::function<std::uint64_t(Reduced candidate)>;

// `source` must be canonical. Threads are given up only where they alone would not fit, unless the user has asked for
// their sum. Empty if even the smallest form is too large.
std::optional<Reduced> fit_to_size(StackSource source, std::uint64_t limit, bool sums_threads,
                                   const MeasureSize& measure);

// Only the last of those steps, which shortens light stacks.
std::optional<Reduced> shorten_to_size(const Reduced& start, std::uint64_t limit, const MeasureSize& measure);

}  // namespace t2s
