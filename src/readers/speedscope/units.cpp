#include "units.hpp"

#include <algorithm>
#include <cmath>

#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s::speedscope {

std::optional<double> nanoseconds_in(std::string_view unit) {
  if (unit == "nanoseconds") return 1;
  if (unit == "microseconds") return 1e3;
  if (unit == "milliseconds") return 1e6;
  return unit == "seconds" ? std::optional(1e9) : std::nullopt;
}

Metric metric_of_unit(std::string_view unit, int decimals) {
  if (nanoseconds_in(unit)) return {"time", Unit::nanoseconds};
  if (unit == "bytes") return {"bytes", Unit::bytes};
  return {"weight", Unit::count, decimals};
}

int decimals_of_counts(const Document& document) {
  int decimals = 0;
  const auto consider = [&decimals](double value) {
    const double fraction = std::fmod(std::abs(value), 1);
    decimals = std::max(decimals, decimals_needed(std::llround(fraction * 1e6)));
  };
  for (const ProfileEntry& profile : document.profiles) {
    if (metric_of_unit(profile.unit, 0).unit != Unit::count) continue;
    for (const double weight : profile.weights) consider(weight);
    for (const Span& span : profile.spans) {
      consider(span.start);
      consider(span.end);
    }
  }
  return decimals;
}

}  // namespace t2s::speedscope
