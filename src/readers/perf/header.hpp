// What perf says of each sample and side record, in its text and in perf.data alike. The views are the reader's.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::perf {

struct Header {
  std::string_view comm{};
  std::optional<std::int64_t> pid{};
  std::optional<std::int64_t> tid{};
  std::optional<std::uint32_t> cpu{};
  std::optional<Nanos> time{};  // limits::magnitude stands for that time and every later one
  std::optional<Weight> period{};
  std::string_view event{};
  // Only text has these two.
  std::string_view payload{};
  std::string_view frame{};  // of a sample that has no call chain

  [[nodiscard]] bool is_side_record() const { return event.empty() && payload.starts_with("PERF_RECORD_"); }
  // The idle task of every CPU has the id 0.
  [[nodiscard]] bool is_of_idle_task() const { return tid == 0 && pid.value_or(0) == 0; }
};

struct TaskIds {
  std::int64_t pid = 0;
  std::int64_t tid = 0;
};

// The payload of sched:sched_switch.
struct TracedSwitch {
  std::optional<std::int64_t> previous_tid{};
  char previous_state = 'S';  // as `ps` spells it
  std::optional<std::int64_t> next_tid{};
};

enum class SwitchKind : std::uint8_t { in, out, preempted };

}  // namespace t2s::perf
