// The first line of a sample in `perf script` text. Its columns depend on perf's version, on -F and on the event, and a
// thread's name may be any text, so the line is read outwards from its time or its event. All views are into the line.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::perf {

//   comm  [pid/]tid  [[cpu]]  [misc]  [secs.frac:]  [period]  [event:]  [payload]  [address symbol (module)]
struct Header {
  std::string_view comm;
  std::optional<std::int64_t> pid;
  std::optional<std::int64_t> tid;
  std::optional<std::uint32_t> cpu;
  std::optional<Nanos> time;  // limits::magnitude stands for that time and every later one
  std::optional<Weight> period;
  std::string_view event;
  std::string_view payload;
  std::string_view frame;  // of a sample that has no call chain

  [[nodiscard]] bool is_side_record() const { return event.empty() && payload.starts_with("PERF_RECORD_"); }
  // The idle task of every CPU has the id 0.
  [[nodiscard]] bool is_of_idle_task() const { return tid == 0 && pid.value_or(0) == 0; }
};

std::optional<Header> parse_timed_header(std::string_view line);
// These two are looser, and for text that has no times, or neither times nor events.
std::optional<Header> parse_untimed_header(std::string_view line);
std::optional<Header> parse_bare_header(std::string_view line);

}  // namespace t2s::perf
