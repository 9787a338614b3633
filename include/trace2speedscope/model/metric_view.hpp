// One metric of a StackSource. Weights are summed only through a view, so two metrics cannot be added by mistake.
#pragma once

#include <functional>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// It lasts until a track is added to the source or removed from it.
struct MetricView {
  // The first metric is the one that the user chose.
  explicit MetricView(const StackSource& whole, MetricId id = MetricId{});

  [[nodiscard]] Weight total_weight() const;
  [[nodiscard]] std::uint64_t total_samples() const;
  // All threads together: one run for each stack that has weight, in the order of their ids.
  [[nodiscard]] std::vector<Run> stack_totals() const;
  // By stack id: the weight that ends in each stack, and the weight that passes through it.
  [[nodiscard]] std::vector<Weight> self_weights() const;
  [[nodiscard]] std::vector<Weight> inclusive_weights() const { return stacks.sum_subtrees(self_weights()); }
  // By frame id: the weight that ends in each frame.
  [[nodiscard]] std::vector<Weight> leaf_weights() const;
  // Whether there is a number of samples to tell beside the weight.
  [[nodiscard]] bool has_sample_count() const {
    return source.sample_counts != SampleCounts::none && metric.role != MetricRole::samples;
  }

  const StackSource& source;
  const FrameTable& frames;
  const StackTable& stacks;
  const Metric& metric;
  std::vector<std::reference_wrapper<const Track>> tracks;
};

}  // namespace t2s
