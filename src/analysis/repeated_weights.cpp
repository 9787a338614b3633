#include "repeated_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {
namespace {

// Each further function that is tested makes the test of all the others stricter.
constexpr double least_tested_share = 0.01;
constexpr std::size_t most_tested_functions = 1000;

double both_sides(const Sides<double>& weights) { return weights[0] + weights[1]; }

bool is_at_same_line(const Frame& a, const Frame& b) {
  return a.line != 0 && a.line == b.line && base_name(a.file_of_line()) == base_name(b.file_of_line());
}

std::vector<double> sum_towards_root(const StackTable& stacks, std::vector<double> weights) {
  for (std::size_t id = weights.size() - 1; id > 0; --id)
    weights[index_of(stacks[id_at<StackId>(id)].parent)] += weights[id];
  return weights;
}

}  // namespace

RepeatedWeights::RepeatedWeights(const Comparison& sides, Sides<std::uint32_t> repetitions)
    : sides_(sides), stacks_(sides.source.stacks), repetitions_(repetitions) {
  for (const std::size_t side : {0U, 1U}) {
    ending_[side].reserve(stacks_.size());
    for (const Weight weight : side == 0 ? sides.old_weights : sides.new_weights)
      ending_[side].push_back(static_cast<double>(weight) / repetitions[side]);
    passing_[side] = sum_towards_root(stacks_, ending_[side]);
  }
  choose_frames();
  link_stacks();
  keep_weightier_functions();
  pair_renamed_functions();
  mark_traded_functions();
  weigh_repetitions();
  weigh_one_sample();
}

// If only one side has symbols, each of its functions would look new or gone.
std::optional<std::size_t> RepeatedWeights::find_side_without_names(const std::vector<bool>& is_own) const {
  std::vector<bool> under_named(stacks_.size());
  std::vector<bool> under_unnamed(stacks_.size());
  Sides<double> named{};
  Sides<double> unnamed{};
  for (std::size_t id = 1; id < stacks_.size(); ++id) {
    const StackNode node = stacks_[id_at<StackId>(id)];
    const bool has_name = sides_.source.frames[node.frame].has_name;
    under_named[id] = under_named[index_of(node.parent)] || (is_own[index_of(node.frame)] && has_name);
    under_unnamed[id] = under_unnamed[index_of(node.parent)] || !has_name;
    for (const std::size_t side : {0U, 1U}) {
      named[side] += under_named[id] ? ending_[side][id] : 0;
      unnamed[side] += under_unnamed[id] ? ending_[side][id] : 0;
    }
  }
  for (const std::size_t side : {0U, 1U}) {
    const double whole = passing_[side][0];
    if (named[side] < whole / 10 && unnamed[side] > whole / 2 && named[1 - side] > passing_[1 - side][0] / 2)
      return side;
  }
  return std::nullopt;
}

// Where the application's code is above less than half of the weight, as in a program that is all library, any function
// may be the culprit.
void RepeatedWeights::choose_frames() {
  const FrameTable& frames = sides_.source.frames;
  std::vector<bool> is_own(frames.size());
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const Frame frame = frames[id_at<FrameId>(id)];
    is_own[id] = frame.kind == FrameKind::group || frame.marker == Marker::request ||
                 (frame.kind != FrameKind::marker && origin_of(frame) == Origin::application);
  }
  std::vector<bool> is_under_own(stacks_.size());
  double own_weight = 0;
  for (std::size_t id = 1; id < stacks_.size(); ++id) {
    const StackNode node = stacks_[id_at<StackId>(id)];
    is_under_own[id] = is_under_own[index_of(node.parent)] || is_own[index_of(node.frame)];
    own_weight += is_under_own[id] ? ending_[0][id] + ending_[1][id] : 0;
  }
  side_without_names_ = find_side_without_names(is_own);
  const bool takes_all = 2 * own_weight < passing_[0][0] + passing_[1][0];
  TextTable names;
  function_of_frame_.assign(frames.size(), none);
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const Frame frame = frames[id_at<FrameId>(id)];
    if (!side_without_names_ && (is_own[id] || (takes_all && frame.has_name && frame.kind != FrameKind::marker)))
      function_of_frame_[id] = names.intern(frame.name);
  }
  functions_.resize(names.size());
}

void RepeatedWeights::link_stacks() {
  entries_.assign(stacks_.size(), StackId::root);
  innermost_.assign(stacks_.size(), none);
  heaviest_entries_.assign(functions_.size(), StackId::root);
  for (Function& function : functions_) function.inclusive = function.self = {};
  const auto weight_through = [&](StackId stack) {
    return stack == StackId::root ? std::pair(-1.0, -1.0)
                                  : std::pair(passing_[1][index_of(stack)], passing_[0][index_of(stack)]);
  };
  std::vector<std::uint32_t> times_on_path(functions_.size());
  std::uint32_t depth = 0;
  const auto enter = [&](StackId stack) {
    const std::size_t id = index_of(stack);
    const std::size_t parent = index_of(stacks_[stack].parent);
    const std::uint32_t index = function_at(stack);
    const bool is_entry = index != none && times_on_path[index]++ == 0;
    ++depth;
    entries_[id] = is_entry ? stack : entries_[parent];
    innermost_[id] = index != none ? index : innermost_[parent];
    for (const std::size_t side : {0U, 1U}) {
      if (is_entry) functions_[index].inclusive[side] += passing_[side][id];
      if (innermost_[id] != none) functions_[innermost_[id]].self[side] += ending_[side][id];
    }
    if (is_entry && weight_through(stack) > weight_through(heaviest_entries_[index])) {
      heaviest_entries_[index] = stack;
      functions_[index].frame = stacks_[stack].frame;
      functions_[index].depth = depth;
    }
    return true;
  };
  StackChildren(stacks_).walk(enter, [&](StackId stack) {
    --depth;
    if (function_at(stack) != none) --times_on_path[function_at(stack)];
  });
}

void RepeatedWeights::renumber(const std::vector<std::uint32_t>& new_indexes, std::vector<Function> functions) {
  for (std::uint32_t& index : function_of_frame_) index = index == none ? none : new_indexes[index];
  functions_ = std::move(functions);
  link_stacks();
}

void RepeatedWeights::keep_weightier_functions() {
  std::vector<std::uint32_t> order;
  for (std::uint32_t index = 0; index < functions_.size(); ++index) {
    const Sides<double>& weights = functions_[index].inclusive;
    if (weights[0] > least_tested_share * passing_[0][0] || weights[1] > least_tested_share * passing_[1][0])
      order.push_back(index);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return both_sides(functions_[a].inclusive) > both_sides(functions_[b].inclusive);
  });
  order.resize(std::min(order.size(), most_tested_functions));
  std::vector<std::uint32_t> new_indexes(functions_.size(), none);
  for (std::uint32_t index = 0; index < order.size(); ++index) new_indexes[order[index]] = index;
  renumber(new_indexes, std::vector<Function>(order.size()));
}

// The nearest caller that both sides have.
std::uint32_t RepeatedWeights::common_caller_of(std::size_t function) const {
  for (StackId entry = entry_above(heaviest_entries_[function]); entry != StackId::root; entry = entry_above(entry)) {
    const Sides<double>& weights = functions_[function_at(entry)].inclusive;
    if (weights[0] > 0 && weights[1] > 0) return function_at(entry);
  }
  return none;
}

void RepeatedWeights::pair_renamed_functions() {
  std::vector<std::uint32_t> callers(functions_.size());
  for (std::size_t index = 0; index < callers.size(); ++index) callers[index] = common_caller_of(index);
  std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t gone = 0; gone < functions_.size(); ++gone) {
    const Function& before = functions_[gone];
    for (std::uint32_t added = 0; before.inclusive[1] == 0 && added < functions_.size(); ++added) {
      const Function& after = functions_[added];
      if (after.inclusive[0] > 0 || callers[gone] != callers[added]) continue;
      const double doublings = std::abs(std::log2(after.inclusive[1] / before.inclusive[0]));
      const double self_apart = std::abs(after.self[1] / after.inclusive[1] - before.self[0] / before.inclusive[0]);
      const Frame old_frame = sides_.source.frames[before.frame];
      const Frame new_frame = sides_.source.frames[after.frame];
      if (old_frame.has_name != new_frame.has_name) continue;
      if (is_at_same_line(old_frame, new_frame)) {
        pairs.emplace_back(0, gone, added);
      } else if (doublings < 1) {
        pairs.emplace_back(doublings + self_apart, gone, added);
      }
    }
  }
  if (pairs.empty()) return;
  std::sort(pairs.begin(), pairs.end());
  std::vector<std::uint32_t> successors(functions_.size(), none);
  for (const auto& [distance, gone, added] : pairs) {
    if (successors[gone] != none || functions_[added].old_frame != FrameId::invalid) continue;
    successors[gone] = added;
    functions_[added].old_frame = functions_[gone].frame;
  }
  std::vector<std::uint32_t> new_indexes(functions_.size());
  std::vector<Function> left;
  for (std::size_t index = 0; index < functions_.size(); ++index) {
    new_indexes[index] = static_cast<std::uint32_t>(left.size());
    if (successors[index] == none) left.push_back(functions_[index]);
  }
  for (std::size_t index = 0; index < functions_.size(); ++index) {
    if (successors[index] != none) new_indexes[index] = new_indexes[successors[index]];
  }
  renumber(new_indexes, std::move(left));
}

void RepeatedWeights::mark_traded_functions() {
  for (std::size_t index = 0; index < functions_.size(); ++index) {
    Function& function = functions_[index];
    if (function.inclusive[0] > 0 && function.inclusive[1] > 0) continue;
    const std::uint32_t caller = common_caller_of(index);
    if (caller == none || function.self == Sides<double>{}) continue;
    const std::size_t with = function.inclusive[0] > 0 ? 0 : 1;
    const std::size_t without = 1 - with;
    const Sides<double>& self = functions_[caller].self;
    // A change in the machine's speed can mislead by weight, and a change in the rest of the program by share.
    const bool by_weight = self[without] - self[with] > function.inclusive[with] / 2;
    const double scale = passing_[with][0] / passing_[without][0];
    function.traded_with_caller = by_weight && self[without] * scale - self[with] > function.inclusive[with] / 2;
  }
}

void RepeatedWeights::weigh_repetitions() {
  for (const std::size_t side : {0U, 1U}) {
    totals_[side].resize(repetitions_[side]);
    for (Function& function : functions_) function.weights[side].resize(repetitions_[side]);
  }
  for (const Track& track : MetricView(sides_.source).tracks) {
    const std::size_t side = index_of(track.thread) < sides_.old_thread_count ? 0 : 1;
    const std::uint32_t repetition = sides_.source.process_of(track).repetition;
    totals_[side].at(repetition) += static_cast<double>(track.weight());
    for (const Run& run : track.runs) {
      for (StackId entry = entries_[index_of(run.stack)]; entry != StackId::root; entry = entry_above(entry))
        functions_[function_at(entry)].weights[side][repetition] += static_cast<double>(run.weight);
    }
  }
}

// Where a format keeps only weights, the weight of a sample is a guess. It is no more than that of the lightest stack,
// and a repetition is taken to have at least a thousand samples.
void RepeatedWeights::weigh_one_sample() {
  constexpr double usual_samples = 1000;
  Sides<double> samples{};
  double lightest = HUGE_VAL;
  for (const Track& track : MetricView(sides_.source).tracks) {
    samples[index_of(track.thread) < sides_.old_thread_count ? 0 : 1] += static_cast<double>(track.samples());
    for (const Run& run : track.runs) lightest = std::min(lightest, static_cast<double>(run.weight));
  }
  for (const std::size_t side : {0U, 1U}) {
    if (samples[side] == 0) continue;
    const double weight = sides_.source.sample_counts == SampleCounts::none
                              ? std::min(lightest, passing_[side][0] / usual_samples)
                              : passing_[side][0] * repetitions_[side] / samples[side];
    sample_weight_ = std::max(sample_weight_, weight);
  }
  // A wait is one long sample, but its length was measured and is no matter of chance.
  constexpr double longest_period = 10e6;
  const Metric& metric = sides_.source.metrics.front();
  if (metric.unit == Unit::nanoseconds && metric.role != MetricRole::cpu)
    sample_weight_ = std::min(sample_weight_, longest_period);
}

std::vector<bool> RepeatedWeights::stacks_through(std::size_t function) const {
  std::vector<bool> through(stacks_.size());
  for (std::size_t id = 1; id < through.size(); ++id) {
    const auto stack = id_at<StackId>(id);
    through[id] = through[index_of(stacks_[stack].parent)] || function_at(stack) == function;
  }
  return through;
}

std::vector<bool> RepeatedWeights::nested_with(std::size_t function) const {
  const std::vector<bool> through = stacks_through(function);
  std::vector<Sides<double>> shared(functions_.size());
  for (const std::size_t side : {0U, 1U}) {
    std::vector<double> weights(stacks_.size());
    for (std::size_t id = 0; id < weights.size(); ++id) weights[id] = through[id] ? ending_[side][id] : 0;
    weights = sum_towards_root(stacks_, std::move(weights));
    for (std::size_t id = 1; id < weights.size(); ++id) {
      if (index_of(entries_[id]) == id) shared[function_at(entries_[id])][side] += weights[id];
    }
  }
  std::vector<bool> nested(functions_.size());
  for (std::size_t other = 0; other < nested.size(); ++other) {
    const Sides<double>& whole = functions_[other].inclusive;
    const double change = whole[1] - whole[0];
    nested[other] =
        2 * both_sides(shared[other]) >= std::min(both_sides(whole), both_sides(functions_[function].inclusive)) ||
        (change != 0 && 2 * (shared[other][1] - shared[other][0]) / change >= 1);
  }
  return nested;
}

// A witness weighs the lesser of its function's shares on the two sides.
std::vector<RepeatedWeights::Witness> RepeatedWeights::witnesses_outside(std::size_t function) const {
  const std::vector<bool> through = stacks_through(function);
  // The last place is for the stacks that have none of the functions.
  std::vector<Sides<double>> shares(functions_.size() + 1);
  for (std::size_t id = 1; id < through.size(); ++id) {
    if (through[id]) continue;
    Sides<double>& share = shares[std::min<std::size_t>(innermost_[id], functions_.size())];
    for (const std::size_t side : {0U, 1U}) share[side] += ending_[side][id] / passing_[side][0];
  }
  std::vector<Witness> witnesses;
  double sum = 0;
  for (const auto& [before, after] : shares) {
    if (before == 0 || after == 0) continue;
    witnesses.push_back({before / after - 1, std::min(before, after)});
    sum += witnesses.back().weight;
  }
  for (Witness& witness : witnesses) witness.weight /= sum;
  return witnesses;
}

}  // namespace t2s
