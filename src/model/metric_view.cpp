#include "trace2speedscope/model/metric_view.hpp"

#include <numeric>

namespace t2s {

MetricView::MetricView(const StackSource& whole, MetricId id)
    : source(whole), frames(whole.frames), stacks(whole.stacks), metric(whole.metrics[index_of(id)]) {
  for (const Track& track : whole.tracks) {
    if (track.metric == id) tracks.emplace_back(track);
  }
}

Weight MetricView::total_weight() const {
  Weight total = 0;
  for (const Track& track : tracks) total += track.weight();
  return total;
}

std::uint64_t MetricView::total_samples() const {
  std::uint64_t total = 0;
  for (const Track& track : tracks) total += track.samples();
  return total;
}

std::vector<Run> MetricView::stack_totals() const {
  // By stack id: first whether it has weight, and then its index in the result.
  std::vector<std::uint32_t> indexes(stacks.size());
  for (const Track& track : tracks) {
    for (const Run& run : track.runs) indexes[index_of(run.stack)] |= run.weight > 0 ? 1U : 0U;
  }
  std::vector<Run> totals;
  totals.reserve(std::accumulate(indexes.begin(), indexes.end(), std::size_t{0}));
  for (std::size_t id = 1; id < indexes.size(); ++id) {
    if (indexes[id] == 0) continue;
    indexes[id] = static_cast<std::uint32_t>(totals.size());
    totals.push_back({0, 0, 0, id_at<StackId>(id), 0});
  }
  for (const Track& track : tracks) {
    for (const Run& run : track.runs) {
      if (run.weight > 0) totals[indexes[index_of(run.stack)]].weight += run.weight;
    }
  }
  return totals;
}

std::vector<Weight> MetricView::self_weights() const {
  std::vector<Weight> weights(stacks.size());
  for (const Track& track : tracks) {
    for (const Run& run : track.runs) weights[index_of(run.stack)] += run.weight;
  }
  return weights;
}

std::vector<Weight> MetricView::leaf_weights() const {
  std::vector<Weight> weights(frames.size());
  for (const Track& track : tracks) {
    for (const Run& run : track.runs) weights[index_of(stacks[run.stack].frame)] += run.weight;
  }
  return weights;
}

}  // namespace t2s
