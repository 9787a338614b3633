#include <algorithm>
#include <set>

#include "convert.hpp"
#include "shaping.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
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
    throw Error(formatted("--callers '{}' matches no function; `top` without it lists them", patterns.front().text()));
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
  Profile profile = load(job.options.inputs, job, Detail::totals);
  StackSource& source = profile.source;
  const std::set<ShortName> matched_before = matches_before_naming(source.frames, wanted.callers);
  reshape(profile, job);
  // The summary says which processes are busy; as rows, they would only push functions down.
  add_owner_frames(source, false, job.options.thread_frames);
  if (wanted.subject == TopSubject::module) rename_frames(source, module_frame);
  canonicalize(source);

  TopReport report{source.metrics.front(), source.total_weight(), "Thread", {}};
  if (wanted.subject == TopSubject::thread) {
    report.rows = thread_rows(source);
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
