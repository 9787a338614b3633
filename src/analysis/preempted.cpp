// The application was ready to run, and the machine had no CPU to give. Only context switches can show that.
#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {

void report_preempted(const Evidence& evidence, Report& report) {
  const Blame victims(evidence, evidence.times, Activity::preempted);
  const Weight time = victims.own_total();
  if (time < threshold::preempted.time || evidence.share_of(time) < threshold::preempted.share) return;
  report.findings.push_back(
      {Finding::Kind::preempted,
       formatted("For {} threads were ready to run but had no CPU: {}. The machine, or a limit on the process, allows "
                 "fewer CPUs than there is work for.",
                 format_duration(victims.total()), victims.describe()),
       evidence.share_of(victims.total()), victims.own_names(),
       R"(--metric wall --include '\[preempted\]' --preset my-functions)"});
}

}  // namespace t2s
