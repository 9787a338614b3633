#include "convert.hpp"
#include "shaping.hpp"
#include "trace2speedscope/pipeline/commands.hpp"

namespace t2s {

void info(Job& job) {
  Loader loader(job, Detail::totals, true);
  loader.add(job.options.inputs.front());
  Profile profile = loader.finish();
  InfoReport report{profile.format, profile.duration, {}, profile.metrics, {}, {}};
  if (profile.source.total_weight() > 0) {
    const std::string chosen = profile.source.metrics.front().name;
    reshape(profile, job);
    for (MetricAmount& entry : report.metrics) {
      if (entry.metric.name == chosen) entry = metric_amounts(profile.source).front();
    }
  }
  if (!profile.source.metrics.empty()) {
    report.chosen = profile.source.metrics.front();
    report.processes = process_amounts(profile.source, MetricId{});
  }
  for (const Diagnostic& entry : job.diagnostics.entries()) {
    if (entry.severity != Severity::note) report.warnings.push_back(entry.text);
  }
  print_report(job, [&](Output& out) { write_info(report, job.options.report.style, out); });
}

}  // namespace t2s
