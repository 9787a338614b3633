// Student's t test for the difference of two means. It pools the spread of both sides, which is exact when they did the
// same work, and lets a side have a single value.
#pragma once

#include <cstddef>
#include <span>

namespace t2s {

// The value that Student's t exceeds with this probability, which is below one half.
double t_quantile(double tail, std::size_t freedom);

double mean_of(std::span<const double> values);

struct MeanDifference {
  // Neither side is empty. The standard deviation of one value is taken to be at least `least_deviation`. With one
  // value on each side it is taken to be just that.
  MeanDifference(std::span<const double> old_values, std::span<const double> new_values, double least_deviation);

  [[nodiscard]] double change() const { return after - before; }
  // How far chance alone would move the change upwards, with that probability.
  [[nodiscard]] double margin(double tail) const;
  // The same if each side had this many values, two at least.
  [[nodiscard]] double margin_with(std::size_t count, double tail) const;
  [[nodiscard]] bool grew(double tail) const { return change() > margin(tail); }

  double before;
  double after;
  double deviation;
  std::size_t old_count;
  std::size_t new_count;
};

}  // namespace t2s
