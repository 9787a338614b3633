// Requests that spend their time in an await, which holds no thread and so is in no sample.
#include <map>

#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// "3 s in Warehouse.QueryAsync (Warehouse.cs:12), for HTTP example.org, under GET /stock"
std::string describe_await(const Evidence& evidence, const Culprit& culprit) {
  const StackSource& source = evidence.source;
  const FrameId request = evidence.own.request_of(culprit.stack);
  const StackId awaited = source.stacks[culprit.stack].parent;
  const bool has_target = evidence.own.leaf_marker(awaited) != Marker::none && source.stacks[awaited].frame != request;
  const FrameId call = has_target ? source.stacks[awaited].frame : evidence.own.library_call(culprit.stack);
  std::string text = formatted("{} in {}", format_duration(culprit.weight), name_and_line(evidence, culprit.frame));
  if (call != FrameId::invalid) text += ", for " + name_in_text(evidence, call);
  return culprit.frame == request ? text : text + ", under " + name_in_text(evidence, request);
}

}  // namespace

void report_awaiting(const Evidence& evidence, Report& report) {
  // Outside a request, an await may just as well be a loop that waits for its timer.
  std::map<StackId, Weight> awaits;
  for (const Track* track : evidence.tracks_of(evidence.metric_for(MetricRole::latency))) {
    for (const Run& run : track->runs) {
      const bool is_in_request = evidence.own.request_of(run.stack) != FrameId::invalid;
      if (is_in_request && evidence.own.leaf_marker(run.stack) == Marker::awaiting) awaits[run.stack] += run.weight;
    }
  }
  Blame awaiters(evidence);
  for (const auto& [stack, weight] : awaits) awaiters.add(stack, weight);
  if (!evidence.reaches(threshold::awaiting, awaiters.own_total())) return;
  std::vector<std::string> items;
  for (const Culprit& culprit : awaiters.chief()) items.push_back(describe_await(evidence, culprit));
  report.findings.push_back({Finding::Kind::awaiting,
                             formatted("Requests spent {} of their {} awaiting: {}.", format_duration(awaiters.total()),
                                       format_duration(evidence.request_time), join(items, "; ")),
                             evidence.share_of(awaiters.total()), awaiters.own_names(),
                             "--metric latency --preset my-functions"});
}

}  // namespace t2s
