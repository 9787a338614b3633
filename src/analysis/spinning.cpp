// Threads that use a CPU to wait. A loop that calls nothing looks like any other hot code, and is reported as that.
#include <set>

#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {

void report_spinning(const Evidence& evidence, Report& report) {
  const Blame spinners(evidence, evidence.times, Activity::spinning);
  // Runtimes spin for a moment before each of their own waits.
  if (!evidence.reaches(threshold::spinning, spinners.own_total())) return;
  std::set<ThreadId> threads;
  for (const Spent& spent : evidence.times) {
    if (spent.activity == Activity::spinning && evidence.own.has_own_frame(spent.stack)) threads.insert(spent.thread);
  }
  report.findings.push_back(
      {Finding::Kind::spinning,
       formatted("{} ran for {} in spin waits, which keep a CPU busy and do no work: {}.",
                 format_count(threads.size(), "thread"), format_duration(spinners.total()), spinners.describe()),
       evidence.share_of(spinners.total()), spinners.own_names(),
       "--include " + quoted_pattern(evidence, spinners.chief().front().frame)});
}

}  // namespace t2s
