#include "header_line.hpp"

#include <algorithm>

#include "frame_line.hpp"
#include "readers/perf/event_name.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// The kernel cuts a thread's name at this length. Android's simpleperf prints longer names.
constexpr std::size_t longest_comm = 15;
// perf pads an address and a period to these widths, which tells them from other numbers.
constexpr std::size_t address_columns = 16;
constexpr std::size_t period_columns = 10;

template <class Test>
bool consists_of(std::string_view word, Test test) {
  return !word.empty() && std::all_of(word.begin(), word.end(), test);
}

std::string_view last_word(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  return text.substr(start);
}

// Returns the columns that the word took, with the blanks before it.
std::size_t drop_last_word(std::string_view& text) {
  const std::size_t before = text.size();
  text = trim_back(text.substr(0, text.size() - last_word(text).size()));
  return before - text.size();
}

bool read_ids(std::string_view word, Header& header) {
  const std::size_t slash = word.find('/');
  const auto tid = parse_integer<std::int32_t>(word.substr(slash + 1));
  const auto pid = slash == npos ? std::optional(-1) : parse_integer<std::int32_t>(word.substr(0, slash));
  if (!tid || !pid || *tid < -1 || *pid < -1) return false;
  header.tid = *tid;
  if (*pid >= 0) header.pid = *pid;
  return true;
}

std::optional<std::uint32_t> cpu_in(std::string_view word) {
  return remove_prefix(word, "[") && remove_suffix(word, "]") ? parse_integer<std::uint32_t>(word) : std::nullopt;
}

// Reads `comm ids [cpu] misc date time-of-day` from the right. Returns whether there were ids.
bool read_task(std::string_view text, Header& header) {
  text = trim_back(text);
  std::string_view rest = text;
  std::string_view word = last_word(rest);
  const auto pass_word = [&] {
    rest = trim_back(rest.substr(0, rest.size() - word.size()));
    word = last_word(rest);
  };
  if (word.size() >= 8 && word[2] == ':' && word[5] == ':') {
    pass_word();
    pass_word();
  }
  const auto is_misc_letter = [](char c) { return is_letter(c) && std::string_view("KUHGgMESp").find(c) != npos; };
  if (consists_of(word, is_misc_letter)) pass_word();
  header.cpu = cpu_in(word);
  if (header.cpu || word == "[-01]") {
    pass_word();
    text = rest;
  }
  const bool has_ids = read_ids(word, header);
  if (has_ids) pass_word();
  header.comm = trim_front(has_ids ? rest : text);
  return has_ids;
}

// Where the last padded address starts, blanks included. With -F +addr, a data address comes before the code's.
std::size_t find_padded_address(std::string_view text) {
  std::size_t found = npos;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t before = rest.size();
    const std::string_view word = take_word(rest);
    if (before - rest.size() > address_columns && word.size() <= address_columns && consists_of(word, is_hex_digit)) {
      found = text.size() - before;
    }
  }
  return found;
}

// A tracepoint's payload is any text, so a frame after it must be exactly `address word (module)`.
std::size_t find_frame_after_payload(std::string_view text) {
  const std::size_t module = text.rfind(" (");
  if (!text.ends_with(')') || module == npos) return npos;
  std::string_view rest = text.substr(0, module);
  drop_last_word(rest);
  const std::string_view address = last_word(rest);
  const bool fits = address.size() >= 8 || drop_last_word(rest) > address_columns;
  return fits && address.size() <= address_columns && consists_of(address, is_hex_digit)
             ? static_cast<std::size_t>(address.data() - text.data())
             : npos;
}

void read_payload(std::string_view rest, Header& header) {
  if (rest.empty()) return;
  std::size_t frame = npos;
  if (is_tracepoint(header.event)) {
    frame = find_frame_after_payload(rest);
  } else if (!trim_front(rest).starts_with("PERF_RECORD_")) {
    frame = find_padded_address(rest);
    if (frame == npos && parse_frame_line(rest)) frame = 0;
  }
  header.payload = trim(rest.substr(0, frame));
  if (frame != npos) header.frame = rest.substr(frame);
}

std::optional<Weight> period_in(std::string_view word) {
  const auto period = parse_integer<std::uint64_t>(word);
  if (!period) return std::nullopt;
  return static_cast<Weight>(std::min<std::uint64_t>(*period, limits::magnitude));
}

void read_after_time(std::string_view rest, Header& header) {
  std::string_view ahead = rest;
  std::string_view word = take_word(ahead);
  if (const auto period = period_in(word)) {
    const std::string_view after_number = ahead;
    word = take_word(ahead);
    if (word.ends_with(':') || rest.size() - after_number.size() <= address_columns) {
      header.period = period;
      rest = after_number;
    }
  }
  if (word.ends_with(':') && !word.starts_with("PERF_RECORD_")) {
    header.event = word.substr(0, word.size() - 1);
    rest = ahead;
  }
  read_payload(rest, header);
}

// A time is digits.digits, with a comma in some locales.
std::optional<Nanos> time_in(std::string_view word) {
  const auto point = static_cast<std::size_t>(std::find_if_not(word.begin(), word.end(), is_digit) - word.begin());
  if (point == 0 || point == word.size() || (word[point] != '.' && word[point] != ',')) return std::nullopt;
  const std::string_view decimals = word.substr(point + 1, 9);
  const auto fraction = parse_integer<std::uint32_t>(decimals);
  if (!fraction) return std::nullopt;
  constexpr Nanos second = 1'000'000'000;
  const auto seconds = parse_integer<Nanos>(word.substr(0, point));
  if (!seconds || *seconds > limits::magnitude / second) return limits::magnitude;
  Nanos nanos = *fraction;
  for (std::size_t digits = decimals.size(); digits < 9; ++digits) nanos *= 10;
  return std::min(*seconds * second + nanos, limits::magnitude);
}

// Tries each word that ends in a colon as the anchor. A thread's name may hold one too, so the last anchor wins that
// leaves a name of a possible length, and failing that the first.
template <class ReadBefore>
std::size_t find_anchor(std::string_view line, Header& header, ReadBefore read_before) {
  constexpr std::size_t farthest_rival = 100;
  std::size_t anchor = npos;
  for (std::size_t colon = line.find(':'); colon != npos; colon = line.find(':', colon + 1)) {
    if (anchor != npos && colon > farthest_rival) break;
    if (colon + 1 < line.size() && !is_blank(line[colon + 1])) continue;
    const std::string_view word = last_word(line.substr(0, colon));
    Header candidate;
    if (!read_before(line.substr(0, colon - word.size()), word, candidate)) continue;
    if (anchor == npos || (candidate.tid && (!header.tid || candidate.comm.size() <= longest_comm))) {
      header = candidate;
      anchor = colon;
    }
  }
  return anchor;
}

// `comm ids [cpu] period`, where only its width shows that the last number is a period.
bool read_task_and_period(std::string_view text, Header& header) {
  std::string_view rest = trim_back(text);
  const auto period = period_in(last_word(rest));
  if (period && drop_last_word(rest) >= period_columns) {
    read_task(rest, header);
    header.period = period;
    return true;
  }
  return read_task(text, header);
}

}  // namespace

std::optional<Header> parse_timed_header(std::string_view line) {
  Header header;
  const std::size_t anchor = find_anchor(line, header, [](std::string_view task, std::string_view word, Header& found) {
    found.time = time_in(word);
    return found.time && (read_task(task, found) || found.comm.size() <= longest_comm);
  });
  if (anchor == npos) return std::nullopt;
  read_after_time(line.substr(anchor + 1), header);
  return header;
}

std::optional<Header> parse_untimed_header(std::string_view line) {
  Header header;
  if (const std::size_t record = line.find("PERF_RECORD_"); record != npos) {
    header.payload = line.substr(record);
    return record == 0 || read_task(line.substr(0, record), header) ? std::optional(header) : std::nullopt;
  }
  const std::size_t anchor = find_anchor(line, header, [](std::string_view task, std::string_view word, Header& found) {
    found.event = word;
    return !word.empty() && is_letter(word.front()) && read_task_and_period(task, found);
  });
  if (anchor == npos) return std::nullopt;
  read_payload(line.substr(anchor + 1), header);
  return header;
}

std::optional<Header> parse_bare_header(std::string_view line) {
  Header header;
  const std::size_t frame = find_padded_address(line);
  if (frame != npos) header.frame = line.substr(frame);
  std::string_view task = trim_back(line.substr(0, frame));
  if (const std::string_view event = last_word(task); event.ends_with(':')) {
    header.event = event.substr(0, event.size() - 1);
    drop_last_word(task);
  }
  read_task_and_period(task, header);
  return header.comm.size() <= longest_comm ? std::optional(header) : std::nullopt;
}

}  // namespace t2s::perf
