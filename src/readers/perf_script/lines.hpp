// The grammar of single lines of `perf script` text. Columns depend on perf's version, on -F and on the event, and a
// thread's name may be any text, so a header is read outwards from its time or its event. All views are into the line.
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
  std::optional<Nanos> time;
  std::optional<Weight> period;
  std::string_view event;
  std::string_view payload;
  std::string_view frame;  // of a sample that has no call chain

  [[nodiscard]] bool is_side_record() const { return event.empty() && payload.starts_with("PERF_RECORD_"); }
};

std::optional<Header> parse_timed_header(std::string_view line);
// These two are looser, and for text that has no times, or neither times nor events.
std::optional<Header> parse_untimed_header(std::string_view line);
std::optional<Header> parse_bare_header(std::string_view line);

//   address symbol[+0xoffset] (module)
struct FrameLine {
  std::uint64_t address = 0;
  std::string_view symbol;
  std::string_view module;
  bool inlined = false;
};

std::optional<FrameLine> parse_frame_line(std::string_view line);
// What -F +srcline, +srccode, +insn or +iregs prints after a frame.
bool is_frame_detail(std::string_view line);

// "cpu-clock" of "cpu-clock/freq=99/u", "cycles" of "cpu_core/cycles/P", and "sched:sched_switch" of itself.
std::string_view event_base_name(std::string_view event);

}  // namespace t2s::perf
