// The tests of `check`: of the total, and of each function by its weight and by its share of each repetition.
//
// A machine that runs faster or slower changes every weight and no share, so on a busy one the share is the sharper
// test. But a share also grows when the rest shrinks, and says nothing of a function that has nearly all the weight.
#pragma once

#include <optional>
#include <vector>

#include "mean_difference.hpp"
#include "repeated_weights.hpp"

namespace t2s {

// The probability that noise alone passes each test. All are one-sided.
namespace chance {
constexpr double of_total = 0.005;
// For a pass: that the growth is twice the tolerance, and noise hid it.
constexpr double of_a_miss = 0.05;
constexpr double of_any_function = 0.025;  // shared among all that are tested
// For a function whose share grew: that its weight grew too, and that the total did.
constexpr double of_its_weight = 0.025;
constexpr double of_its_total = 0.1;
// For a function whose weight grew as the total did. This too is shared among all that are tested.
constexpr double of_a_steady_function = 0.005;
// For naming a culprit once the regression is known.
constexpr double of_a_hint = 0.025;
}  // namespace chance

// How much a function grew if the rest of the program did not change, as a fraction of the old total.
struct RelativeGrowth {
  double estimate = 0;
  double low = 0;
  double high = 0;
  bool is_hinted = false;   // at chance::of_a_hint
  bool is_certain = false;  // at this function's part of chance::of_any_function
};

struct FunctionTest {
  MeanDifference weight;
  double margin;  // of the weight, at this function's part of chance::of_any_function
  RelativeGrowth relative;
};

struct FunctionTests {
  FunctionTests(const RepeatedWeights& repeated, const Metric& metric);

  const RepeatedWeights& weights;
  // As a fraction of the total. Zero unless there is only one repetition on each side.
  double assumed_spread;
  MeanDifference total;
  std::vector<FunctionTest> functions;  // in the order of the weights'
};

}  // namespace t2s
