#include "trace2speedscope/views/totals.hpp"

#include <algorithm>
#include <optional>

namespace t2s {
namespace {

// Sums, for each key, the weight of the samples whose stack has a node with that key. key_of(node) is called once for
// each node, callers first.
template <class KeyOf>
std::vector<Weight> sum_once_per_sample(const StackTable& stacks, const std::vector<Weight>& inclusive, KeyOf key_of) {
  std::vector<Weight> sums;
  std::vector<std::uint32_t> times_on_path;
  std::vector<std::optional<std::uint32_t>> path;
  StackChildren(stacks).walk(
      [&](StackId node) {
        const bool has_weight = inclusive[index_of(node)] > 0;
        const std::optional<std::uint32_t> key = path.emplace_back(has_weight ? key_of(node) : std::nullopt);
        if (!key) return has_weight;
        if (*key >= sums.size()) sums.resize(*key + std::size_t{1});
        times_on_path.resize(sums.size());
        if (times_on_path[*key]++ == 0) sums[*key] += inclusive[index_of(node)];
        return true;
      },
      [&](StackId) {
        if (const auto key = path.back()) --times_on_path[*key];
        path.pop_back();
      });
  return sums;
}

void set_totals(const std::vector<Weight>& sums, std::vector<Totals>& totals) {
  for (std::size_t id = 0; id < sums.size(); ++id) totals[id].total = sums[id];
}

}  // namespace

std::vector<Totals> function_totals(const StackSource& source, std::vector<Weight> self_weights) {
  std::vector<Totals> totals(source.frames.size());
  for (std::size_t id = 1; id < self_weights.size(); ++id) {
    totals[index_of(source.stacks[id_at<StackId>(id)].frame)].self += self_weights[id];
  }
  const auto frame_of = [&](StackId node) { return std::optional(index_of(source.stacks[node].frame)); };
  set_totals(sum_once_per_sample(source.stacks, source.stacks.sum_subtrees(std::move(self_weights)), frame_of), totals);
  return totals;
}

std::vector<Weight> totals_across_lines(const StackSource& source, std::vector<Weight> self_weights) {
  const auto function_of = [&](StackId node) {
    return std::optional(index_of(source.frames.function_of(source.stacks[node].frame)));
  };
  std::vector<Weight> totals =
      sum_once_per_sample(source.stacks, source.stacks.sum_subtrees(std::move(self_weights)), function_of);
  totals.resize(source.frames.function_count());
  return totals;
}

std::vector<Totals> caller_totals(const MetricView& profile, const std::vector<bool>& callees) {
  const std::vector<Weight> self = profile.self_weights();
  std::vector<Totals> totals(profile.frames.size());
  // By stack id: its innermost frame that is not a callee.
  std::vector<FrameId> outsiders(self.size(), FrameId::invalid);
  const auto caller_of = [&](StackId id) -> std::optional<std::uint32_t> {
    const StackNode& node = profile.stacks[id];
    const bool is_callee = callees[index_of(node.frame)];
    const FrameId caller = is_callee ? outsiders[index_of(node.parent)] : node.frame;
    outsiders[index_of(id)] = caller;
    if (!is_callee || caller == FrameId::invalid) return std::nullopt;
    totals[index_of(caller)].self += self[index_of(id)];
    return index_of(caller);
  };
  set_totals(sum_once_per_sample(profile.stacks, profile.inclusive_weights(), caller_of), totals);
  return totals;
}

std::vector<Call> calls_between(const MetricView& profile, const std::vector<bool>& shown) {
  InternTable<PairKey> pairs;
  std::vector<Call> calls;
  // By stack id: its innermost frame that is shown.
  std::vector<FrameId> innermost(profile.stacks.size(), FrameId::invalid);
  const auto call_of = [&](StackId id) -> std::optional<std::uint32_t> {
    const StackNode& node = profile.stacks[id];
    const FrameId caller = innermost[index_of(node.parent)];
    innermost[index_of(id)] = shown[index_of(node.frame)] ? node.frame : caller;
    if (!shown[index_of(node.frame)] || caller == FrameId::invalid) return std::nullopt;
    const std::uint32_t key = pairs.intern({index_of(caller), index_of(node.frame)});
    if (key == calls.size()) calls.push_back({caller, node.frame});
    if (profile.stacks[node.parent].frame == caller) calls[key].direct = true;
    return key;
  };
  const std::vector<Weight> weights = sum_once_per_sample(profile.stacks, profile.inclusive_weights(), call_of);
  for (std::size_t key = 0; key < calls.size(); ++key) calls[key].weight = weights[key];
  std::stable_sort(calls.begin(), calls.end(), [](const Call& a, const Call& b) { return a.weight > b.weight; });
  return calls;
}

}  // namespace t2s
