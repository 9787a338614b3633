#include "trace2speedscope/pipeline/info.hpp"
#include "shaping.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/writers/info_report.hpp"
#include "write_profile.hpp"

namespace t2s {

void info(Job& job) {
  Needs needs = needs_of_sums(job.options);
  needs.latency = true;
  Loader loader(job, needs, true);
  loader.add(job.options.inputs.front());
  Profile profile = loader.finish();
  // Scripts tell a trace that has no samples by its empty list of metrics. The warning on it names the latency.
  if (job.options.metric.empty() && profile.metrics.size() == 1 && profile.source.events.may_have_latency &&
      profile.metrics.front().metric.role == MetricRole::latency) {
    profile.metrics.clear();
    profile.source.metrics.clear();
  }
  InfoReport report{join(profile.formats, ", "), {}, {}, profile.metrics, {}, {}};
  if (!profile.source.metrics.empty() && MetricView(profile.source).total_weight() > 0) {
    const std::string chosen = profile.source.metrics.front().name;
    reshape(profile, job.options.reshaping, UsualView::raw, job.diagnostics);
    for (MetricAmount& entry : report.metrics) {
      if (entry.metric.name == chosen) entry = metric_amounts(profile.source).front();
    }
  }
  if (!profile.source.metrics.empty()) {
    report.chosen = profile.source.metrics.front();
    report.processes = process_amounts(MetricView(profile.source));
  }
  report.about = profile.source.about;
  for (const Diagnostic& entry : job.diagnostics.entries()) {
    if (entry.severity != Severity::note) report.warnings.push_back(entry.text);
  }
  print_report(job, [&](Output& out) { write_info(report, job.options.report.style, out); });
}

}  // namespace t2s
