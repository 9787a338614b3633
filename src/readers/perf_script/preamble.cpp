#include "preamble.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "readers/perf/event_name.hpp"
#include "readers/perf/sample_sink.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

struct PreambleEntry {
  std::string_view key;
  std::string_view value;
};

PreambleEntry entry_in(std::string_view line) {
  remove_prefix(line, "#");
  const std::string_view key = trim(take_until(line, ':'));
  return {key, trim(line)};
}

// "Sat Dec  5 08:49:41 2026" gives "2026-12-05T08:49:41", and any other form gives nothing. perf names no zone.
std::string iso_date(std::string_view text) {
  constexpr std::array<std::string_view, 12> months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                    "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  take_word(text);  // the day of the week
  const auto month = std::find(months.begin(), months.end(), take_word(text));
  const auto day = parse_integer<std::uint8_t>(take_word(text));
  const std::string_view time = take_word(text);
  const auto year = parse_integer<std::uint16_t>(take_word(text));
  const bool is_time = time.size() == 8 && time.find_first_not_of("0123456789:") == npos;
  if (month == months.end() || !day || !is_time || !year) return {};
  return formatted("{:04}-{:02}-{:02}T{}", *year, month - months.begin() + 1, *day, time);
}

}  // namespace

bool is_preamble_line(std::string_view line) {
  const PreambleEntry entry = entry_in(line);
  return entry.key == "captured on" || entry.key == "perf version" || entry.key == "nrcpus online" ||
         (entry.key == "event" && entry.value.starts_with("name = "));
}

void read_preamble_line(std::string_view line, About& about) {
  const PreambleEntry entry = entry_in(line);
  if (entry.key == "captured on" && about.date.empty()) about.date = iso_date(entry.value);
  if (entry.key == "perf version") set_recorder(about, "perf", entry.value);
}

std::optional<EventDescription> event_described_in(std::string_view line) {
  if (!remove_prefix(line, "# event : name = ")) return std::nullopt;
  const std::string_view name = line.substr(0, line.find(", "));
  const std::string fields = std::string(line.substr(name.size())) + ",";
  return EventDescription{.name = name,
                          .is_clock = contains(fields, ", type = 1,") && contains(fields, ", config = 0x0,"),
                          .rate = number_after(fields, "sample_freq } = "),
                          .is_frequency = contains(fields, ", freq = 1,")};
}

}  // namespace t2s::perf
