#include "trace2speedscope/analysis/report.hpp"

#include <algorithm>

#include "findings.hpp"

namespace t2s {

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array names{"hot-code", "awaiting", "blocked",    "lock",     "starvation",
                             "gc",       "jit",      "exceptions", "spinning", "preempted"};
  return names[static_cast<std::size_t>(kind)];
}

Report make_report(const StackSource& source, const RawEvidence& raw) {
  const Evidence evidence(source, raw);
  Report report;
  report.about = source.about;
  report.metric = source.metrics.front();
  for (const auto add : {report_hot_code, report_gc, report_jit, report_locks, report_exceptions, report_spinning,
                         report_preempted, report_awaiting, report_requests, report_processes})
    add(evidence, report);
  report_blocked(evidence, report_starvation(evidence, report), report);
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [](const Finding& a, const Finding& b) { return a.share > b.share; });
  const auto is_noise = [](const Finding& finding) { return finding.share < threshold::hot_code; };
  if (report.findings.size() > 1 && is_noise(report.findings.back())) report.findings.pop_back();
  judge_recording(evidence, report);
  return report;
}

}  // namespace t2s
