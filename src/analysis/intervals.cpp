#include "intervals.hpp"

#include <algorithm>

namespace t2s {

Intervals::Intervals(List list) {
  if (!std::is_sorted(list.begin(), list.end())) std::sort(list.begin(), list.end());
  for (const auto& [start, end] : list) {
    if (intervals_.empty()) {
      intervals_.push_back({start, end, 0});
    } else if (const Interval last = intervals_.back(); start > last.end) {
      intervals_.push_back({start, end, last.earlier_length + last.end - last.start});
    } else {
      intervals_.back().end = std::max(last.end, end);
    }
  }
}

Nanos Intervals::length_before(Nanos time) const {
  const auto later = std::partition_point(intervals_.begin(), intervals_.end(),
                                          [time](const Interval& interval) { return interval.start < time; });
  if (later == intervals_.begin()) return 0;
  const Interval& last = *std::prev(later);
  return last.earlier_length + std::min(time, last.end) - last.start;
}

}  // namespace t2s
