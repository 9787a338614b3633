// Selection by process, thread and time. It looks at no stack, so it runs before addresses are named.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/transforms/pattern.hpp"

namespace t2s {

struct Selection {
  std::vector<std::string> processes;  // a whole name or a pid
  std::vector<Pattern> threads;        // a pattern, or a tid
  // These pair up as windows of time. The last start may lack its end, and a lone end starts at zero.
  std::vector<Nanos> from;
  std::vector<Nanos> to;

  [[nodiscard]] bool has_window() const { return !from.empty() || !to.empty(); }
  // Sorted and disjoint. Throws a usage error if the times do not pair up.
  [[nodiscard]] std::vector<std::pair<Nanos, Nanos>> windows() const;
};

// Applies one selection to each input in turn, and remembers which of its parts ever matched.
class Selector {
 public:
  explicit Selector(const Selection& selection);

  void apply(StackSource& source);
  void warn_of_unmatched(Diagnostics& diagnostics) const;
  // From the first to the last sample of the threads that were kept, if there are windows.
  [[nodiscard]] std::optional<std::pair<Nanos, Nanos>> span_outside_windows() const { return span_; }

 private:
  bool keeps_process(const Process& process, const Thread& thread);
  bool keeps_thread(const Thread& thread);
  void select_events(StackSource& source) const;

  const Selection& selection_;
  std::vector<bool> process_matched_;
  std::vector<bool> thread_matched_;
  bool matched_by_thread_name_ = false;
  std::optional<std::pair<Nanos, Nanos>> span_;
};

// The first metric is the one that later stages weigh by and show.
void put_metric_first(StackSource& source, MetricId metric);
void drop_other_metrics(StackSource& source);

}  // namespace t2s
