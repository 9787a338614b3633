// Turns the spans of a request, or those of a process's top-level tasks, into samples of the metric `latency`.
#pragma once

#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include "span.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::tasks {

class Latency {
 public:
  Latency(ReadContext& context, ProcessId process)
      : context_(context), process_(process), metric_(context.source.metric_id(latency_time())) {}

  // The samples add up to the length of `whole`, whose stack gets the time that no span explains. `last_task` is the
  // one in which the request ended, if that is known. Both functions empty the log.
  void add_request(SpanLog& log, const Piece& whole, TaskId last_task);
  void add_top_level_tasks(SpanLog& log, AddressStackId unexplained);
  // As for TrackBuilder::add().
  void note_code_change(Nanos time) { code_changed_ = time; }

 private:
  void fill_gaps();
  void add_samples();
  ThreadId free_row(Nanos start, Nanos end);

  ReadContext& context_;
  ProcessId process_;
  MetricId metric_;
  Nanos code_changed_ = INT64_MIN;
  // A request belongs to no thread. On a timeline, those that overlap get a row each, and this has when each is free.
  using Row = std::pair<Nanos, ThreadId>;
  std::priority_queue<Row, std::vector<Row>, std::greater<>> rows_;
  // The request in progress: what is explained so far, what is not, and the next best explanations.
  std::vector<Piece> pieces_;
  std::vector<Piece> gaps_;
  std::vector<Piece> candidates_;
};

}  // namespace t2s::tasks
