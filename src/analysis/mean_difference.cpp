#include "mean_difference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace t2s {
namespace {

// Beyond this, t differs from the normal distribution by less than a percent.
constexpr std::size_t ample_freedom = 200;

// The probability that |t| is below sqrt(freedom) * tan(angle). For a whole number of degrees of freedom it is a finite
// series in the angle's cosine.
double probability_within(double angle, std::size_t freedom) {
  const double cosine = std::cos(angle);
  const bool is_odd = freedom % 2 == 1;
  double term = is_odd ? cosine : 1;
  double sum = 0;
  for (std::size_t power = is_odd ? 1 : 0; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

double squares_around(std::span<const double> values, double mean) {
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

}  // namespace

double t_quantile(double tail, std::size_t freedom) {
  freedom = std::min(freedom, ample_freedom);
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (probability_within(middle, freedom) < 1 - 2 * tail ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(freedom)) * std::tan(high);
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

MeanDifference::MeanDifference(std::span<const double> old_values, std::span<const double> new_values,
                               double least_deviation)
    : before(mean_of(old_values)),
      after(mean_of(new_values)),
      deviation(least_deviation),
      old_count(old_values.size()),
      new_count(new_values.size()) {
  if (old_count + new_count == 2) return;
  const double squares = squares_around(old_values, before) + squares_around(new_values, after);
  deviation = std::max(deviation, std::sqrt(squares / static_cast<double>(old_count + new_count - 2)));
}

double MeanDifference::margin(double tail) const {
  const std::size_t freedom = old_count + new_count - 2;
  return t_quantile(tail, freedom == 0 ? ample_freedom : freedom) * deviation *
         std::sqrt(1 / static_cast<double>(old_count) + 1 / static_cast<double>(new_count));
}

double MeanDifference::margin_with(std::size_t count, double tail) const {
  return t_quantile(tail, 2 * count - 2) * deviation * std::sqrt(2 / static_cast<double>(count));
}

}  // namespace t2s
