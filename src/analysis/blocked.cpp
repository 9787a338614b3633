// The application's functions that wait, and what for. idle_waits.hpp says which waits count.
#include <map>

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
    case Marker::waiting: return in_call.empty() ? "waits for a task or a signal" : "waits" + in_call;
    default: return in_call.empty() ? "waits in native code" : "waits" + in_call;
  }
}

// One function may wait in several ways.
std::string describe_waits(const Evidence& evidence, const std::map<StackId, Weight>& waits, const Culprit& culprit) {
  constexpr double worth_naming = 0.25;
  const StackSource& source = evidence.source;
  std::map<std::string, Weight> ways;
  for (const auto& [stack, weight] : waits) {
    if (!evidence.own.has_own_frame(stack)) continue;
    const FrameId frame = source.stacks[evidence.own.innermost(stack)].frame;
    if (source.frames.function_of(frame) == source.frames.function_of(culprit.frame))
      ways[describe_wait(evidence, stack)] += weight;
  }
  std::vector<std::string> items;
  for (const auto& [way, weight] : ways) {
    if (ratio(weight, culprit.weight) >= worth_naming) items.push_back(way);
  }
  return items.empty() ? describe_wait(evidence, culprit.stack) : list_in_words(std::move(items));
}

}  // namespace

void report_blocked(const Evidence& evidence, bool pool_is_starved, Report& report) {
  std::map<StackId, Weight> waits;
  for (const Spent& spent : evidence.times) {
    if (spent.activity != Activity::blocked) continue;
    if (pool_is_starved && evidence.raw.pool_threads[index_of(spent.thread)]) continue;
    if (evidence.own.is_for_application(spent.stack)) waits[spent.stack] += spent.weight;
  }
  Blame waiters(evidence);
  for (const auto& [stack, weight] : waits) waiters.add(stack, weight);
  if (!evidence.reaches(threshold::blocked, waiters.total())) return;
  const std::vector<Culprit> culprits = waiters.chief();
  std::vector<std::string> items;
  items.reserve(culprits.size());
  for (const Culprit& culprit : culprits) {
    items.push_back(formatted("{} in {}, which {}", format_duration(culprit.weight),
                              name_and_line(evidence, culprit.frame), describe_waits(evidence, waits, culprit)));
  }
  report.findings.push_back({Finding::Kind::blocked,
                             formatted("Threads with work to do were blocked for {}: {}.",
                                       format_duration(waiters.total()), join(items, "; ")),
                             evidence.share_of(waiters.total()), waiters.own_names(),
                             "--metric wall --include " + quoted_pattern(evidence, culprits.front().frame)});
}

}  // namespace t2s
