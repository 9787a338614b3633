// A set of times, for asking how much of a run lies within it.
#pragma once

#include <utility>
#include <vector>

#include "trace2speedscope/base/ids.hpp"

namespace t2s {

class Intervals {
 public:
  using List = std::vector<std::pair<Nanos, Nanos>>;  // starts and ends

  Intervals() = default;
  // They may overlap, and be in any order.
  explicit Intervals(List list);

  [[nodiscard]] Nanos overlap(Nanos start, Nanos end) const { return length_before(end) - length_before(start); }
  [[nodiscard]] Nanos length() const { return length_before(INT64_MAX); }

 private:
  struct Interval {
    Nanos start;
    Nanos end;
    Nanos earlier_length;
  };
  [[nodiscard]] Nanos length_before(Nanos time) const;

  std::vector<Interval> intervals_;
};

// By thread id, from events that have a thread, a start and a duration.
template <class Event>
std::vector<Intervals> intervals_by_thread(const std::vector<Event>& events, std::size_t thread_count) {
  std::vector<Intervals::List> lists(thread_count);
  for (const Event& event : events)
    lists[index_of(event.thread)].emplace_back(event.start, event.start + event.duration);
  std::vector<Intervals> intervals;
  intervals.reserve(thread_count);
  for (Intervals::List& list : lists) intervals.emplace_back(std::move(list));
  return intervals;
}

}  // namespace t2s
