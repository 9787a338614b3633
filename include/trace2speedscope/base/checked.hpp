// Arithmetic on numbers from a trace. Results stay within limits::magnitude.
#pragma once

#include <cstdint>
#include <optional>

#include "trace2speedscope/base/ids.hpp"

namespace t2s {

// Throws when the sum of two non-negative weights is too large to hold.
Weight add_weights(Weight total, Weight more);

// value * numerator / denominator for non-negative numbers with numerator <= denominator, rounded down.
std::int64_t scale_down(std::int64_t value, std::int64_t numerator, std::int64_t denominator);

// Converts a trace's ticks to nanoseconds since its origin.
class TickClock {
 public:
  TickClock() = default;
  TickClock(std::uint64_t origin, std::uint64_t ticks_per_second);

  // Empty for a time that no real trace can hold.
  [[nodiscard]] std::optional<Nanos> time_of(std::uint64_t ticks) const;
  [[nodiscard]] std::optional<Nanos> length_of(std::uint64_t ticks) const { return time_of(origin_ + ticks); }

 private:
  std::uint64_t origin_ = 0;
  std::int64_t frequency_ = 1'000'000'000;
  std::int64_t nanos_per_tick_ = 1;  // zero unless it is a whole number, as it usually is
};

}  // namespace t2s
