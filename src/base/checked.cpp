#include "trace2speedscope/base/checked.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {
namespace {

constexpr std::int64_t nanos_per_second = 1'000'000'000;
constexpr std::int64_t most_seconds = limits::magnitude / nanos_per_second / 4;

}  // namespace

void fail_too_heavy() { throw Error("the weights add up to more than the limit of 2^61"); }

std::int64_t scale_down(std::int64_t value, std::int64_t numerator, std::int64_t denominator) {
  if (numerator == 0 || value <= INT64_MAX / numerator) return value * numerator / denominator;
  // Long multiplication, a bit at a time, since not every compiler has a 128-bit integer.
  const auto divisor = static_cast<std::uint64_t>(denominator);
  std::uint64_t quotient = 0;
  std::uint64_t remainder = 0;
  for (int bit = 62; bit >= 0; --bit) {
    quotient = quotient * 2 + remainder * 2 / divisor;
    remainder = remainder * 2 % divisor + (((value >> bit) & 1) != 0 ? static_cast<std::uint64_t>(numerator) : 0);
    quotient += remainder / divisor;
    remainder %= divisor;
  }
  return static_cast<std::int64_t>(quotient);
}

TickClock::TickClock(std::uint64_t origin, std::uint64_t ticks_per_second)
    : origin_(origin), frequency_(static_cast<std::int64_t>(ticks_per_second)) {
  if (frequency_ <= 0 || frequency_ > 1000 * nanos_per_second) {
    throw Error(formatted("the header gives an impossible clock of {} ticks a second", ticks_per_second));
  }
  nanos_per_tick_ = nanos_per_second / frequency_;
  if (nanos_per_second % frequency_ == 0) multipliable_ = static_cast<std::uint64_t>(most_seconds * frequency_);
}

std::optional<Nanos> TickClock::time_by_division(std::int64_t elapsed) const {
  const std::int64_t seconds = elapsed / frequency_;
  if (seconds > most_seconds || seconds < -most_seconds) return std::nullopt;
  const std::int64_t rest = elapsed % frequency_;
  const std::int64_t fraction = scale_down(nanos_per_second, rest < 0 ? -rest : rest, frequency_);
  return seconds * nanos_per_second + (rest < 0 ? -fraction : fraction);
}

}  // namespace t2s
