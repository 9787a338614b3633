// What every finding starts from: each thread's time, sorted by what the thread was doing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "input_kind.hpp"
#include "own_code.hpp"
#include "thresholds.hpp"
#include "trace2speedscope/analysis/metric_kind.hpp"
#include "trace2speedscope/analysis/raw_evidence.hpp"

namespace t2s {

enum class Activity : std::uint8_t {
  running,
  native,  // in native code, where .NET's sampler cannot tell running from waiting
  spinning,
  throwing,
  gc,
  jit,
  lock,
  blocked,
  preempted,
  idle,  // a wait that holds nothing up
};

// The time that one thread spent on one activity in one stack.
struct Spent {
  ThreadId thread;
  StackId stack;
  Activity activity;
  Weight weight;
};

// The source's metrics and tracks, as the report asks for them.
class Recording {
 public:
  Recording(const StackSource& whole, const RawEvidence& raw_evidence);

  [[nodiscard]] bool came_from(InputKind kind) const { return any_input_is(source.about, kind); }
  [[nodiscard]] std::optional<MetricId> metric_for(MetricKind kind) const;
  [[nodiscard]] std::optional<MetricId> metric_for(MetricRole role) const;
  // Null if the thread has no runs in it, or there is no such metric.
  [[nodiscard]] const Track* track_of(std::optional<MetricId> metric, ThreadId thread) const;
  [[nodiscard]] std::vector<const Track*> tracks_of(std::optional<MetricId> metric) const;
  // The runs of a timed track that end after `time`.
  [[nodiscard]] std::span<const Run> runs_from(std::optional<MetricId> metric, ThreadId thread, Nanos time) const;

  const StackSource& source;
  const RawEvidence& raw;
  OwnCode own;
  // Wall time if there is any, else CPU time, else the first metric.
  MetricId time_metric{};
  // Whether that is a time, and whether it is the wall time of a sampler that does not see if a thread has a CPU.
  bool has_time = false;
  bool is_sampled_wall = false;
  // From the first run to the end of the last, after any selection.
  Nanos start = 0;
  Nanos span = 0;

 private:
  std::vector<std::vector<const Track*>> tracks_;  // by metric and thread
};

class Evidence : public Recording {
 public:
  Evidence(const StackSource& whole, const RawEvidence& raw_evidence);

  // In the first metric, which is the one that `top` would show.
  [[nodiscard]] const std::vector<Spent>& work() const { return time_metric == MetricId{} ? times : work_; }
  [[nodiscard]] Weight time_in(Activity activity) const;
  [[nodiscard]] double share_of(Weight time) const;
  // Time without a CPU is left out of the whole here, so that a busy machine hides no other cause.
  [[nodiscard]] bool reaches(threshold::Least least, Weight time) const;

  std::vector<Spent> times;  // in the time metric
  // The long waits that were still going on when the recording ended. They count as idle.
  std::vector<Spent> parked;
  // The time of the threads that were not idle, and that of the requests.
  Weight busy_time = 0;
  Nanos request_time = 0;

 private:
  std::vector<Spent> work_;
};

// Whether the activity is the thread's own use of a CPU.
constexpr bool is_work(Activity activity) { return activity != Activity::native && activity <= Activity::jit; }

// `part / whole`, or 0 if the whole is empty.
inline double ratio(Weight part, Weight whole) {
  return whole <= 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace t2s
