// Gives up the least detail that makes an output fit. Each kind of detail can go by degrees, so that the output comes
// close to the limit.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

struct Reduced {
  StackSource source;
  std::string remark;  // what was given up; empty if nothing
  // How many of the first tracks keep their times. The others keep only their order.
  std::size_t timelines = SIZE_MAX;
  bool is_canonical = false;
};

// Returns the size of the output, or UINT64_MAX once it is far over the limit.
using MeasureSize = std::function<std::uint64_t(Reduced candidate)>;

struct SizeBudget {
  std::uint64_t limit = 0;
  MeasureSize measure;
  bool sums_threads = false;
  // Whether the format shows requests, collections and the like.
  bool has_events = false;
  // Whether it can list samples in order without their times, which takes far less room than a timeline.
  bool has_sample_lists = false;
};

// For a source that is too large as it is. Threads are given up only where they alone would not fit, unless the user
// has asked for their sum. The result is the last candidate that was measured and fitted, and is empty if even the
// smallest form is too large.
std::optional<Reduced> fit_to_size(StackSource source, const SizeBudget& budget);

// Only the last of those steps, which shortens light stacks.
std::optional<Reduced> shorten_to_size(const Reduced& start, std::uint64_t limit, const MeasureSize& measure);

// The remark for an output in which only that many functions keep their source lines.
std::string describe_kept_lines(std::uint64_t functions);

}  // namespace t2s
