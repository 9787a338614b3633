#include "settings.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s::jfr {
namespace {

constexpr Nanos default_cpu_interval = 10'000'000;
constexpr Nanos default_wall_interval = 50'000'000;

// "20 ms", or nanoseconds without a unit. Zero for anything else, such as "everyChunk".
Nanos parse_period(std::string_view text) {
  constexpr Nanos longest = 3'600'000'000'000;
  constexpr auto units = std::to_array<std::pair<std::string_view, int>>({{"ns", 0}, {"us", 3}, {"ms", 6}, {"s", 9}});
  int decimals = 0;
  for (const auto& [unit, digits] : units) {
    if (!remove_suffix(text, unit)) continue;
    decimals = digits;
    break;
  }
  const Nanos period = parse_decimal(trim(text), decimals).value_or(0);
  return period <= longest ? period : 0;
}

}  // namespace

void Settings::add(std::string_view type, std::string_view name, const std::string& value, Nanos time) {
  if (name == "enabled" && value == "true") {
    if (type == "jdk.ExecutionSample" || type == "jdk.CPUTimeSample") samples_time = true;
    if (type == "jdk.GarbageCollection") records_collections = true;
    if (type == "jdk.JavaMonitorEnter") records_locks = true;
    if (type == "jdk.JavaExceptionThrow") records_exceptions = true;
  } else if (type == "jdk.JavaExceptionThrow" && name == "throttle") {
    throttles_exceptions = value != "off";
  } else if (type == "jdk.ActiveRecording") {
    if (name == "version") profiler_version = value;
    if (name == "event") event = value;
  } else if (type == "jdk.ExecutionSample") {
    const Nanos period = parse_period(value);
    // The JDK's sampler counts in whole milliseconds.
    constexpr Nanos millisecond = 1'000'000;
    if (name == "period" && period > 0) periods_[time] = std::max<Nanos>(period / millisecond, 1) * millisecond;
    if (name == "interval") interval_ = period;
    if (name == "wall") wall_ = period;
  }
}

std::optional<Nanos> Settings::period_at(Nanos time) const {
  if (periods_.empty()) return std::nullopt;
  const auto later = periods_.upper_bound(time);
  return (later == periods_.begin() ? later : std::prev(later))->second;
}

std::optional<Nanos> Settings::cpu_interval() const {
  for (const std::string_view clock : {"cpu", "cpu-clock", "itimer", "ctimer"}) {
    if (event == clock) return interval_ > 0 ? interval_ : default_cpu_interval;
  }
  return std::nullopt;
}

Nanos Settings::wall_interval() const {
  const Nanos interval = wall_.value_or(interval_);
  return interval > 0 ? interval : default_wall_interval;
}

}  // namespace t2s::jfr
