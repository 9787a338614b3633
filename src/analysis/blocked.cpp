// The application's functions that wait, and what for. idle_waits.hpp says which waits count.
#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

std::string describe_wait(const Evidence& evidence, StackId stack) {
  const FrameId call = evidence.own.library_call(stack);
  const std::string in_call = call == FrameId::invalid ? "" : " in " + name_in_text(evidence, call);
  switch (evidence.own.leaf_marker(stack)) {
    case Marker::sleep: return "sleeps" + in_call;
    case Marker::io: return "waits for I/O" + in_call;
    case Marker::waiting: return "waits" + in_call;
    default: return in_call.empty() ? "waits in native code" : "waits" + in_call;
  }
}

}  // namespace

void report_blocked(const Evidence& evidence, bool pool_is_starved, Report& report) {
  Blame waiters(evidence);
  for (const Spent& spent : evidence.times) {
    if (spent.activity != Activity::blocked) continue;
    if (pool_is_starved && evidence.raw.pool_threads[index_of(spent.thread)]) continue;
    if (evidence.own.has_own_frame(spent.stack) || evidence.own.request_of(spent.stack) != FrameId::invalid)
      waiters.add(spent.stack, spent.weight);
  }
  if (!evidence.reaches(threshold::blocked, waiters.total())) return;
  const std::vector<Culprit> culprits = waiters.chief();
  std::vector<std::string> items;
  items.reserve(culprits.size());
  for (const Culprit& culprit : culprits) {
    // One function may wait in several ways, and then only the longest is named.
    items.push_back(formatted("{} in {}, which {}", format_duration(culprit.weight),
                              name_and_line(evidence, culprit.frame), describe_wait(evidence, culprit.stack)));
  }
  report.findings.push_back({Finding::Kind::blocked,
                             formatted("Threads with work to do were blocked for {}: {}.",
                                       format_duration(waiters.total()), join(items, "; ")),
                             evidence.share_of(waiters.total()), waiters.own_names(),
                             "--metric wall --include " + quoted_pattern(evidence, culprits.front().frame)});
}

}  // namespace t2s
