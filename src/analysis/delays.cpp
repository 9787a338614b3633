// A block profile has the stacks that waited. A mutex profile has those that unlocked, weighed by how long others had
// waited for them. A goroutine profile counts the goroutines in each stack. offcputime has the stacks that were off
// their CPU.
#include "trace2speedscope/analysis/delays.hpp"

#include <algorithm>

#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

struct Delays {
  explicit Delays(const Evidence& evidence) : holders(evidence), lock_waiters(evidence), other_waiters(evidence) {}

  Blame holders;
  Blame lock_waiters;
  Blame other_waiters;
};

Blame& blame_for_delay(const Evidence& evidence, StackId stack, Delays& delays) {
  const StackSource& source = evidence.source;
  if (evidence.own.leaf_marker(stack) == Marker::lock) return delays.lock_waiters;
  const StackId call = evidence.own.without_markers(stack);
  if (call == StackId::root) return delays.other_waiters;
  const std::string name = to_lower(source.frames[source.stacks[call].frame].name);
  if (contains(name, "unlock") || contains(name, "_lostcontended")) return delays.holders;
  return contains(name, "mutex") || name.ends_with("lock") ? delays.lock_waiters : delays.other_waiters;
}

std::string describe_delayed_calls(const Evidence& evidence, const Blame& waiters) {
  std::vector<std::string> items;
  for (const Culprit& culprit : waiters.chief()) {
    const FrameId call = culprit.is_own ? evidence.own.library_call(culprit.stack) : FrameId::invalid;
    items.push_back(formatted("{} in {}{}", evidence.source.metrics.front().format(culprit.weight),
                              name_and_line(evidence, culprit.frame),
                              call == FrameId::invalid ? "" : formatted(", calling {}", name_in_text(evidence, call))));
  }
  return join(items, "; ");
}

void add_delay_finding(Finding::Kind kind, const Blame& blame, Weight total, std::string text, Report& report) {
  constexpr double least_share = 0.01;
  if (const double share = ratio(blame.total(), total); share >= least_share)
    report.findings.push_back({kind, std::move(text), share, blame.own_names(), {}, blame.other_name()});
}

void report_delays(const Evidence& evidence, Report& report) {
  Delays delays(evidence);
  Weight total = 0;
  for (const Track* track : evidence.tracks_of(MetricId{})) {
    total += track->weight();
    for (const Run& run : track->runs) blame_for_delay(evidence, run.stack, delays).add(run.stack, run.weight);
  }
  const bool is_go = kind_of(report.metric) == MetricKind::go_delay;
  const auto& [holders, lock_waiters, other_waiters] = delays;
  add_delay_finding(Finding::Kind::lock, holders, total,
                    formatted("Others waited {} for locks that were released here: {}.",
                              format_duration(holders.total()), holders.describe()),
                    report);
  add_delay_finding(Finding::Kind::lock, lock_waiters, total,
                    formatted("Waits for locks took {}: {}.{}", format_duration(lock_waiters.total()),
                              lock_waiters.describe(), is_go ? " A mutex profile shows who held them." : ""),
                    report);
  add_delay_finding(Finding::Kind::blocked, other_waiters, total,
                    formatted("{} took {}, which includes idle waits for work: {}.",
                              is_go ? "Waits for channels and other signals" : "Waits other than for locks",
                              format_duration(other_waiters.total()), describe_delayed_calls(evidence, other_waiters)),
                    report);
  report.warnings.emplace_back("This profile has only waits, and shares are of those. A CPU profile shows what ran.");
}

void report_goroutines(const Evidence& evidence, Report& report) {
  Blame parked(evidence);
  Blame others(evidence);
  for (const Track* track : evidence.tracks_of(MetricId{})) {
    for (const Run& run : track->runs)
      (is_wait(evidence.own.leaf_marker(run.stack)) ? parked : others).add(run.stack, run.weight);
  }
  const Weight total = parked.total() + others.total();
  const auto add = [&](Finding::Kind kind, const Blame& blame, std::string_view state) {
    add_delay_finding(kind, blame, total,
                      formatted("{} of {} goroutines were {}: {}.", report.metric.format(blame.total()),
                                report.metric.format(total), state, describe_delayed_calls(evidence, blame)),
                      report);
  };
  add(Finding::Kind::blocked, parked, "parked");
  add(Finding::Kind::hot_code, others, "running or in a system call");
  report.warnings.emplace_back("This profile counts goroutines at one instant. A CPU profile shows where time goes.");
}

}  // namespace

bool measures_delays(const StackSource& source) {
  const Metric& metric = source.metrics.front();
  if (kind_of(metric) == MetricKind::goroutines || kind_of(metric) == MetricKind::go_delay) return true;
  // The only wall time that bcc and bpftrace give is that of offcputime.
  return metric.role == MetricRole::wall && every_input_is(source.about, InputKind::bpf);
}

Report make_delay_report(const StackSource& source, const RawEvidence& raw) {
  const Evidence evidence(source, raw);
  Report report;
  report.about = source.about;
  report.metric = source.metrics.front();
  (kind_of(report.metric) == MetricKind::goroutines ? report_goroutines : report_delays)(evidence, report);
  for (Finding& finding : report.findings)
    finding.top_options = with_metric_option(evidence, {"--preset my-functions"});
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [](const Finding& a, const Finding& b) { return a.share > b.share; });
  judge_recording(evidence, report);
  return report;
}

}  // namespace t2s
