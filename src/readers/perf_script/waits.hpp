// Time off the CPU. A wait starts at a sched_switch, under the stack where the thread stopped, and ends at the first
// sign that the thread runs again. One that is still open at the end has no known length.
#pragma once

#include <optional>

#include "lines.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::perf {

class Waits {
 public:
  explicit Waits(ReadContext& context) : context_(context) {}

  void note_running(std::int64_t tid, Nanos time);
  // A PERF_RECORD_SWITCH is more exact than the tracepoint, which fires some microseconds before the thread runs.
  void note_switch_in(std::int64_t tid, Nanos time);
  // `stopped` is the switch's own sample, if that was kept.
  void note_switch(std::string_view payload, Nanos time, const std::optional<Sample>& stopped);
  // Wall time is the waits and the CPU time together.
  void finish(std::optional<MetricId> cpu_metric);

 private:
  ReadContext& context_;
  std::optional<MetricId> wall_;
  PairMap<std::optional<Sample>> open_;
  bool any_ended_ = false;
  bool has_switch_records_ = false;
};

}  // namespace t2s::perf
