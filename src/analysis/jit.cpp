// Compilation: how much of it the application had to wait for, and under which of its functions.
#include "blame.hpp"
#include "findings.hpp"
#include "intervals.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {

void report_jit(const Evidence& evidence, Report& report) {
  const Events& events = evidence.source.events;
  if (!events.recorded(EventKind::jit)) return;
  JitSummary& summary = report.jit.emplace(JitSummary{.methods = events.compilations.size()});
  // A compilation inside another takes no time of its own.
  for (const Intervals& of_thread : intervals_by_thread(events.compilations, evidence.source.threads.size()))
    summary.total = add_weights(summary.total, of_thread.length());

  const Blame callers(evidence, evidence.times, Activity::jit);
  // The runtime's start and its recompilations in the background are nothing that a function could change.
  Weight waited_for = 0;
  for (const Spent& spent : evidence.times) {
    if (spent.activity == Activity::jit && evidence.own.is_for_application(spent.stack)) waited_for += spent.weight;
  }
  if (!evidence.reaches(threshold::jit, waited_for)) return;
  report.findings.push_back({Finding::Kind::jit,
                             formatted("The JIT compiled {} in {}. Samples show threads waiting for it for {}: {}.",
                                       format_count(summary.methods, "method"), format_duration(summary.total),
                                       format_duration(callers.total()), callers.describe()),
                             evidence.share_of(callers.total()), callers.own_names(),
                             R"(--include '\[JIT\]' --preset my-functions)"});
}

}  // namespace t2s
