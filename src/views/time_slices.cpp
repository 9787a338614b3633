#include "trace2speedscope/views/time_slices.hpp"

#include <tuple>
#include <utility>

namespace t2s {

Nanos slice_length_for(const StackSource& source) {
  constexpr Nanos most_slices = 250;
  Nanos first = INT64_MAX;
  Nanos last = 0;
  for (const Track& track : source.tracks) {
    if (!track.timed) continue;
    first = std::min(first, track.runs.front().start);
    last = std::max(last, track.runs.back().end());
  }
  if (last <= first) return 0;
  for (Nanos power = 1000;; power *= 10) {
    for (const Nanos length : {power, 2 * power, 5 * power}) {
      if ((last - first) / length < most_slices) return length;
    }
  }
}

void sum_in_slices(std::vector<Run>& runs, Nanos length) {
  std::vector<Run> parts;
  parts.reserve(runs.size());
  for (Run run : runs) {
    if (length == 0 || run.duration == 0) {
      parts.push_back({length == 0 ? 0 : run.start - run.start % length, 0, run.weight, run.stack, run.samples});
      continue;
    }
    for_each_slice(run.start, run.duration, length, [&](Nanos slice, Nanos part) {
      parts.push_back({slice, 0, part, run.stack, std::exchange(run.samples, 0)});
    });
  }
  const auto earlier = [](const Run& a, const Run& b) {
    return std::tie(a.start, a.stack) < std::tie(b.start, b.stack);
  };
  if (!std::is_sorted(parts.begin(), parts.end(), earlier)) std::sort(parts.begin(), parts.end(), earlier);
  runs.clear();
  for (const Run& part : parts) {
    if (runs.empty() || earlier(runs.back(), part) || !runs.back().absorb(part)) runs.push_back(part);
  }
  runs.shrink_to_fit();
}

}  // namespace t2s
