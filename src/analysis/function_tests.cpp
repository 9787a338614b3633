#include "function_tests.hpp"

#include <algorithm>
#include <cmath>

namespace t2s {
namespace {

// Runs of the same work on a busy machine have been seen to differ by this much. Allocations do not depend on its
// speed.
double spread_to_assume(const RepeatedWeights& repeated, const Metric& metric) {
  if (repeated.totals()[0].size() + repeated.totals()[1].size() > 2) return 0;
  return metric.unit == Unit::bytes ? 0.05 : 0.2;
}

double middle_of(const Sides<std::vector<double>>& values) { return (mean_of(values[0]) + mean_of(values[1])) / 2; }

// The standard deviation of a share, from the number of samples alone.
double sampling_deviation(double share, const RepeatedWeights& repeated) {
  const double samples = std::max(1.0, middle_of(repeated.totals()) / repeated.sample_weight());
  return std::sqrt(std::max(0.0, share * (1 - share)) / samples);
}

// A sampler counts the whole to within a sample, whatever it does to the parts.
MeanDifference weight_difference(const Sides<std::vector<double>>& values, const RepeatedWeights& repeated,
                                 double assumed_spread) {
  const double total = middle_of(repeated.totals());
  const double sampling = total == 0 ? 0 : total * sampling_deviation(middle_of(values) / total, repeated);
  return {values[0], values[1], std::max({sampling, repeated.sample_weight() / 2, assumed_spread * middle_of(values)})};
}

RelativeGrowth relative_growth(const RepeatedWeights::Function& function, const RepeatedWeights& repeated,
                               double assumed_spread, double tail) {
  Sides<std::vector<double>> shares;
  for (const std::size_t side : {0U, 1U}) {
    for (std::size_t repetition = 0; repetition < repeated.totals()[side].size(); ++repetition) {
      const double total = repeated.totals()[side][repetition];
      if (total > 0) shares[side].push_back(function.weights[side][repetition] / total);
    }
  }
  if (shares[0].empty() || shares[1].empty() || function.traded_with_caller) return {};
  const double middle = middle_of(shares);
  const MeanDifference share(
      shares[0], shares[1], std::max(sampling_deviation(middle, repeated), assumed_spread / 2 * middle * (1 - middle)));
  // What is left beside such a function is start-up and interrupts, and no measure of the machine's speed.
  constexpr double nearly_all = 0.9;
  if (share.before > nearly_all || share.after >= 1) return {};
  const auto growth_at = [&](double new_share) {
    return new_share < 1 ? (new_share - share.before) / (1 - new_share) : HUGE_VAL;
  };
  const double margin = share.margin(tail);
  return {growth_at(share.after), growth_at(share.after - margin), growth_at(share.after + margin),
          share.grew(chance::of_a_hint), share.change() > margin};
}

}  // namespace

FunctionTests::FunctionTests(const RepeatedWeights& repeated, const Metric& metric)
    : weights(repeated),
      assumed_spread(spread_to_assume(repeated, metric)),
      total(weight_difference(repeated.totals(), repeated, assumed_spread)) {
  for (const RepeatedWeights::Function& function : repeated.functions()) {
    // This is Bonferroni's correction.
    const double tail = chance::of_any_function / static_cast<double>(repeated.functions().size());
    const MeanDifference weight = weight_difference(function.weights, repeated, assumed_spread);
    functions.push_back({weight, weight.margin(tail), relative_growth(function, repeated, assumed_spread, tail)});
  }
}

}  // namespace t2s
