// Arithmetic on numbers from a trace. Results stay within limits::magnitude.
#pragma once

#include <cstdint>
#include <optional>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {

[[noreturn]] void fail_too_heavy();

// Throws when the sum of two non-negative weights is too large to hold.
inline Weight add_weights(Weight total, Weight more) {
  if (more >= limits::magnitude - total) fail_too_heavy();
  return total + more;
}

// value * numerator / denominator for non-negative numbers with numerator <= denominator, rounded down.
std::int64_t scale_down(std::int64_t value, std::int64_t numerator, std::int64_t denominator);

// Converts a trace's ticks to nanoseconds since its origin.
class TickClock {
 public:
  TickClock() = default;
  TickClock(std::uint64_t origin, std::uint64_t ticks_per_second);

  // Empty for a time that no real trace can hold.
  [[nodiscard]] std::optional<Nanos> time_of(std::uint64_t ticks) const {
    const std::uint64_t elapsed = ticks - origin_;
    if (elapsed < multipliable_) return static_cast<Nanos>(elapsed) * nanos_per_tick_;
    return time_by_division(static_cast<std::int64_t>(elapsed));
  }
  // For the hottest loops, where GCC passes an optional through memory and the processor stalls on reading it back.
  [[nodiscard]] Nanos time_or(std::uint64_t ticks, Nanos impossible) const {
    const std::uint64_t elapsed = ticks - origin_;
    if (elapsed < multipliable_) return static_cast<Nanos>(elapsed) * nanos_per_tick_;
    return time_by_division(static_cast<std::int64_t>(elapsed)).value_or(impossible);
  }
  [[nodiscard]] std::optional<Nanos> length_of(std::uint64_t ticks) const { return time_of(origin_ + ticks); }

 private:
  [[nodiscard]] std::optional<Nanos> time_by_division(std::int64_t elapsed) const;

  std::uint64_t origin_ = 0;
  std::int64_t frequency_ = 1'000'000'000;
  // A tick is usually a whole number of nanoseconds. Then all times below this many ticks need only a multiplication.
  std::int64_t nanos_per_tick_ = 1;
  std::uint64_t multipliable_ = 0;
};

}  // namespace t2s
