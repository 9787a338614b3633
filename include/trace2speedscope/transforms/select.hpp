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
  std::optional<Nanos> from;
  std::optional<Nanos> to;

  [[nodiscard]] bool has_window() const { return from || to; }
};

// Applies one selection to each input in turn, and remembers which of its parts ever matched.
class Selector {
 public:
  explicit Selector(const Selection& selection);

  void apply(StackSource& source);
  void warn_of_unmatched(Diagnostics& diagnostics) const;

 private:
  bool keeps_process(const Process& process, const Thread& thread);
  bool keeps_thread(const Thread& thread);

  const Selection& selection_;
  std::vector<bool> process_matched_;
  std::vector<bool> thread_matched_;
};

// Leaves the source with that one metric.
void keep_metric(StackSource& source, MetricId metric);

}  // namespace t2s
