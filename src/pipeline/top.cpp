#include <algorithm>
#include <set>

#include "convert.hpp"
#include "shaping.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/commands.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

using ShortName = std::pair<std::string, std::string>;

ShortName short_name_of(const Frame& frame) { return {std::string(frame.name), std::string(frame.module)}; }

bool matches_any(const std::vector<Pattern>& patterns, const Frame& frame) {
  const std::string name = frame.full_name();
  return std::any_of(patterns.begin(), patterns.end(), [&](const Pattern& pattern) { return pattern.matches(name); });
}

// Patterns see signatures, which short names are about to lose.
std::set<ShortName> matches_before_naming(const FrameTable& frames, const std::vector<Pattern>& patterns) {
  std::set<ShortName> matches;
  for (std::size_t id = 0; id < frames.size() && !patterns.empty(); ++id) {
    if (matches_any(patterns, frames[id_at<FrameId>(id)])) matches.insert(short_name_of(frames[id_at<FrameId>(id)]));
  }
  return matches;
}

std::vector<Totals> callers_of(const StackSource& source, const std::vector<Pattern>& patterns,
                               const std::set<ShortName>& matched_before) {
  std::vector<bool> callees(source.frames.size());
  for (std::size_t id = 0; id < callees.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    callees[id] = matched_before.contains(short_name_of(frame)) || matches_any(patterns, frame);
  }
  if (std::find(callees.begin(), callees.end(), true) == callees.end()) {
    const std::string advice = FrameNames(source.frames, std::vector(callees.size(), true)).advice_on(patterns.front());
    throw Error(formatted("--callers '{}' matches no function{}", patterns.front().text(),
                          advice.empty() ? "; `top` without it lists them" : advice));
  }
  return caller_totals(source, callees);
}

std::vector<TopRow> thread_rows(const StackSource& source) {
  std::vector<TopRow> rows;
  for (const Track& track : source.tracks) {
    const std::string label = source.label_of(track);
    rows.push_back({label.empty() ? "unknown" : label, {}, {track.weight(), track.weight()}});
  }
  return rows;
}

std::string_view hottest_function(const StackSource& source, const Track& track) {
  PairMap<Weight> self;
  for (const Run& run : track.runs) self[{index_of(source.stacks[run.stack].frame), 0}] += run.weight;
  const auto hottest = std::max_element(self.values().begin(), self.values().end()) - self.values().begin();
  return source.frames[id_at<FrameId>(self.key_at(static_cast<std::size_t>(hottest)).first)].name;
}

// A share of all samples does not show whether a thread spins; its share of the time from its first to its last does.
void note_restless_threads(const StackSource& source, Diagnostics& diagnostics) {
  constexpr std::uint64_t fewest_samples = 100;
  std::vector<std::string> restless;
  for (const Track& track : source.tracks) {
    if (!source.is_timeline(track) || track.samples() < fewest_samples) continue;
    const Nanos span = track.runs.back().end() - track.runs.front().start;
    if (track.weight() <= span - span / 5) continue;
    restless.push_back(formatted("{} for {} of {} (hottest: {})", source.label_of(track),
                                 format_share(track.weight(), span), format_duration(span),
                                 hottest_function(source, track)));
  }
  if (!restless.empty()) diagnostics.note(formatted("Running almost without a break: {}.", list_some(restless, 4)));
}

std::vector<TopRow> frame_rows(const FrameTable& frames, const std::vector<Totals>& totals) {
  std::vector<TopRow> rows;
  for (std::size_t id = 0; id < totals.size(); ++id) {
    const Frame frame = frames[id_at<FrameId>(id)];
    if (totals[id].total > 0) rows.push_back({std::string(frame.name), std::string(frame.module), totals[id]});
  }
  return rows;
}

Frame module_frame(const Frame& frame, std::string& /*buffer*/) {
  const bool stands_alone = frame.kind == FrameKind::marker || frame.kind == FrameKind::group;
  const std::string_view name = stands_alone ? frame.name : "?";
  return {frame.module.empty() ? name : frame.module, {}, frame.module, frame.kind};
}

}  // namespace

void top(Job& job) {
  const ReportOptions& wanted = job.options.report;
  if (!wanted.callers.empty() && wanted.subject != TopSubject::function)
    throw Error::usage("--callers goes only with --by function");
  const bool by_thread = wanted.subject == TopSubject::thread;
  Profile profile = load(job.options.inputs, job,
                         by_thread && wanted.style.format != ReportFormat::json ? Detail::runs : Detail::totals);
  StackSource& source = profile.source;
  const std::set<ShortName> matched_before = matches_before_naming(source.frames, wanted.callers);
  reshape(profile, job);
  // The summary says which processes are busy; as rows, they would only push functions down.
  if (!by_thread) add_owner_frames(source, false, job.options.thread_frames);
  if (wanted.subject == TopSubject::module) rename_frames(source, module_frame);
  canonicalize(source);

  TopReport report{source.metrics.front(), source.total_weight(), "Thread", {}};
  if (by_thread) {
    report.rows = thread_rows(source);
    if (report.metric.name == cpu_time().name || job.options.reshaping.no_waits)
      note_restless_threads(source, job.diagnostics);
  } else if (wanted.callers.empty()) {
    report.subject = wanted.subject == TopSubject::module ? "Module" : "Function";
    report.rows = frame_rows(source.frames, function_totals(source, source.self_weights()));
  } else {
    report.subject = "Caller";
    report.rows = frame_rows(source.frames, callers_of(source, wanted.callers, matched_before));
  }
  const bool by_total = wanted.sort_by_total.value_or(!wanted.callers.empty());
  const auto key = [by_total](const Totals& weights) {
    return std::pair(by_total ? weights.total : weights.self, by_total ? weights.self : weights.total);
  };
  std::stable_sort(report.rows.begin(), report.rows.end(),
                   [&](const TopRow& a, const TopRow& b) { return key(a.weights) > key(b.weights); });
  report.rows.resize(std::min(report.rows.size(), wanted.row_limit()));
  print_report(job, [&](Output& out) { write_top(report, wanted.style, out); });
}

}  // namespace t2s
