#include "trace2speedscope/views/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "trace2speedscope/base/quantities.hpp"

namespace t2s {

Comparison::Comparison(StackSource both, std::size_t old_threads)
    : source(std::move(both)),
      old_thread_count(old_threads),
      old_weights(source.stacks.size()),
      new_weights(source.stacks.size()) {
  for (const Track& track : MetricView(source).tracks) {
    const bool is_old = index_of(track.thread) < old_thread_count;
    (is_old ? old_total : new_total) += track.weight();
    for (const Run& run : track.runs) (is_old ? old_weights : new_weights)[index_of(run.stack)] += run.weight;
  }
}

double Comparison::points(Weight old_part, Weight new_part) const {
  // Rounded, so that equal shares and mirrored changes compare as equal.
  constexpr double steps_in_a_point = 1e9;
  const double exact = percent_of(new_part, new_total) - percent_of(old_part, old_total);
  const double rounded = std::round(exact * steps_in_a_point) / steps_in_a_point;
  return rounded == 0 ? 0 : rounded;  // never minus zero
}

std::vector<FunctionChange> Comparison::changes() const {
  const std::vector<Totals> before = function_totals(source, old_weights);
  const std::vector<Totals> after = function_totals(source, new_weights);
  std::vector<FunctionChange> changes;
  for (std::size_t id = 0; id < before.size(); ++id) {
    if (before[id].total == 0 && after[id].total == 0) continue;
    changes.push_back({id_at<FrameId>(id), before[id], after[id], points(before[id].self, after[id].self)});
  }
  const auto key = [](const FunctionChange& change) {
    return std::tuple(std::abs(change.points), change.points, change.after.self);
  };
  std::stable_sort(changes.begin(), changes.end(),
                   [&](const FunctionChange& a, const FunctionChange& b) { return key(a) > key(b); });
  return changes;
}

}  // namespace t2s
