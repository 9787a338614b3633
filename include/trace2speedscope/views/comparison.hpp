// Two profiles over one table of stacks. They are compared by shares, since two recordings are never equally long.
#pragma once

#include <vector>

#include "trace2speedscope/views/totals.hpp"

namespace t2s {

struct FunctionChange {
  FrameId frame;
  Totals before;
  Totals after;
  double points;  // by which its share of self weight grew
};

struct Comparison {
  // The first `old_threads` threads of `both` are the old profile's.
  Comparison(StackSource both, std::size_t old_threads);

  // The largest change first.
  [[nodiscard]] std::vector<FunctionChange> changes() const;
  [[nodiscard]] double points(Weight old_part, Weight new_part) const;

  StackSource source;
  std::size_t old_thread_count;
  // By stack id.
  std::vector<Weight> old_weights;
  std::vector<Weight> new_weights;
  Weight old_total = 0;
  Weight new_total = 0;
};

}  // namespace t2s
