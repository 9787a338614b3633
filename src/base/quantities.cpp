#include "trace2speedscope/base/quantities.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <span>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// A unit is worth 10^decimals * factor.
struct Suffix {
  std::string_view name;
  int decimals;
  std::int64_t factor;
};

constexpr std::array<Suffix, 8> time_suffixes{{{"ns", 0, 1},
                                               {"us", 3, 1},
                                               {"µs", 3, 1},
                                               {"ms", 6, 1},
                                               {"s", 9, 1},
                                               {"m", 9, 60},
                                               {"min", 9, 60},
                                               {"h", 9, 3600}}};

// In thousandths of a byte, so that 1.5KiB is exact.
constexpr std::array<Suffix, 11> size_suffixes{{{"", 3, 1},
                                                {"b", 3, 1},
                                                {"k", 6, 1},
                                                {"kb", 6, 1},
                                                {"m", 9, 1},
                                                {"mb", 9, 1},
                                                {"g", 12, 1},
                                                {"gb", 12, 1},
                                                {"kib", 3, 1 << 10},
                                                {"mib", 3, 1 << 20},
                                                {"gib", 3, 1 << 30}}};

std::optional<std::int64_t> parse_with_suffix(std::string_view text, std::span<const Suffix> suffixes) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  for (const Suffix& suffix : suffixes) {
    if (!equal_any_case(trim(text.substr(number.size())), suffix.name)) continue;
    const auto value = parse_decimal(number, suffix.decimals);
    if (value && *value < limits::magnitude / suffix.factor) return *value * suffix.factor;
  }
  return std::nullopt;
}

// hh:mm:ss or dd:hh:mm:ss
std::optional<Nanos> parse_clock(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() != 3 && parts.size() != 4) return std::nullopt;
  constexpr std::array<std::int64_t, 4> seconds_in{1, 60, 3600, 86400};
  Nanos total = 0;
  for (std::size_t field = 0; field < parts.size(); ++field) {
    const auto value = parse_decimal(parts[parts.size() - 1 - field], 9);
    if (!value || *value > limits::magnitude / 4 / seconds_in[field]) return std::nullopt;
    total += *value * seconds_in[field];
  }
  return total;
}

std::string format_scaled(std::uint64_t amount, std::span<const std::string_view> units) {
  if (amount < 1000) return formatted("{} {}", amount, units[0]);
  auto value = static_cast<double>(amount);
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  const int decimals = value < 9.995 ? 2 : (value < 99.95 ? 1 : 0);
  return formatted("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return formatted("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

std::string format_duration(Nanos duration) {
  constexpr std::array<std::string_view, 4> units{"ns", "µs", "ms", "s"};
  return format_scaled(static_cast<std::uint64_t>(duration), units);
}

std::string format_size(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 5> units{"B", "kB", "MB", "GB", "TB"};
  return format_scaled(bytes, units);
}

std::string format_share(Weight part, Weight total) { return formatted("{:.1f}%", percent_of(part, total)); }

std::string format_date(std::uint64_t seconds_since_1970) {
  namespace chrono = std::chrono;
  const chrono::sys_seconds time(chrono::seconds(std::min<std::uint64_t>(seconds_since_1970, limits::magnitude)));
  if (time < chrono::sys_days(chrono::year(1990) / 1 / 1) || time > chrono::sys_days(chrono::year(9999) / 1 / 1))
    return {};
  const chrono::sys_days day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss<chrono::seconds> clock(time - day);
  return formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                   clock.minutes().count(), clock.seconds().count());
}

std::string format_decimal(std::int64_t value, int decimals) {
  const std::int64_t unit = power_of_ten(decimals);
  if (value % unit == 0) return std::to_string(value / unit);
  std::string text = formatted("{}.{:0{}}", value / unit, value % unit, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

double percent_of(Weight part, Weight total) {
  return total == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(total);
}

std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

Nanos parse_duration(std::string_view text) {
  if (text == "0") return 0;
  if (const auto time = contains(text, ":") ? parse_clock(text) : parse_with_suffix(text, time_suffixes)) return *time;
  throw Error::usage(formatted("'{}' is not a time; give a number and a unit, such as 1.5s or 200ms", text));
}

std::uint64_t parse_size(std::string_view text) {
  const auto thousandths = parse_with_suffix(text, size_suffixes);
  if (thousandths && *thousandths >= 1000) return static_cast<std::uint64_t>(*thousandths / 1000);
  throw Error::usage(formatted("'{}' is not a size; give a number and a unit, such as 10MB or 500kB", text));
}

double parse_percent(std::string_view text, std::int64_t most) {
  std::string_view number = text;
  remove_suffix(number, "%");
  const auto millionths = parse_decimal(number, 6);
  if (millionths && *millionths <= most * 1'000'000) return static_cast<double>(*millionths) / 1e6;
  throw Error::usage(formatted("'{}' is not a percentage; give a number from 0 to {}", text, most));
}

}  // namespace t2s
