#include "own_trace.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s::chromium {
namespace {

// Files of release 0.1.0 name only their metric.
Unit unit_of(const OwnData& own) {
  if (own.unit == "bytes" || (own.unit.empty() && (own.metric == "alloc" || own.metric == "bytes"))) return Unit::bytes;
  if (!own.unit.empty()) return own.unit == "nanoseconds" ? Unit::nanoseconds : Unit::count;
  for (const std::string_view time : {"", "cpu", "wall", "time", "latency", "contention"}) {
    if (own.metric == time) return Unit::nanoseconds;
  }
  return Unit::count;
}

// Removes and returns the first edges, as far as they are all of this kind and time.
std::span<Edge> take_edges(std::span<Edge>& edges, bool begins, Nanos time) {
  std::size_t count = 0;
  while (count < edges.size() && edges[count].begins == begins && edges[count].time == time) ++count;
  const std::span<Edge> taken = edges.first(count);
  edges = edges.subspan(count);
  return taken;
}

}  // namespace

Metric own_metric(const OwnData& own) {
  Metric metric{own.metric.empty() ? wall_time().name : own.metric, unit_of(own)};
  if (metric.unit == Unit::count)
    metric.decimals = static_cast<int>(std::clamp<std::int64_t>(own.decimals, 0, most_decimals));
  return with_usual_role(std::move(metric));
}

void close_own_gaps(Trace& trace) {
  std::vector<const Edge*> ended_with(trace.texts.size());  // by name: the first edge of the group that last ended it
  const auto name_of = [&](const Edge& edge) { return trace.labels[edge.label].name; };
  for (ThreadEvents& thread : trace.threads) {
    for (std::span<Edge> rest = thread.edges; !rest.empty();) {
      const Nanos time = rest.front().time;
      const std::span<Edge> ends = take_edges(rest, false, time);
      const std::span<Edge> begins = take_edges(rest, true, ends.empty() ? time : time + 1);
      for (const Edge& end : ends) ended_with[name_of(end)] = ends.data();
      const auto reopens = [&](const Edge& begin) { return ended_with[name_of(begin)] == ends.data(); };
      if (std::none_of(begins.begin(), begins.end(), reopens)) continue;
      for (Edge& end : ends) ++end.time;
    }
  }
}

void forget_made_up_names(StackSource& source) {
  constexpr std::int64_t first_spare_id = 1'000'000'000;
  for (Process& process : source.processes) {
    if (process.pid >= first_spare_id) process.pid.reset();
  }
  for (Thread& thread : source.threads) {
    if (thread.tid >= first_spare_id) thread.tid.reset();
    if (thread.name == "Thread" || thread.name == Thread{thread.process, thread.tid, {}}.label()) thread.name.clear();
  }
}

}  // namespace t2s::chromium
