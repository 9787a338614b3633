#include <algorithm>

#include "shaping.hpp"
#include "trace2speedscope/analysis/restless_threads.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/top.hpp"
#include "trace2speedscope/transforms/calling_lines.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

// Groups and the frames of threads come to be after the raw names have gone, so the shown names are tested too.
FrameFlags find_callees(const FrameTable& frames, const std::vector<Pattern>& patterns,
                        const FunctionSet& matched_raw) {
  const FrameNames names(frames, FrameFlags(frames.size(), true));
  FrameFlags callees(frames.size());
  for (std::size_t index = 0; index < callees.size(); ++index) {
    const auto id = id_at<FrameId>(index);
    const auto matches = [&](const Pattern& pattern) { return matches_any(pattern, names[id]); };
    callees[index] = matched_raw.contains({std::string(frames[id].name), std::string(frames[id].module)}) ||
                     std::any_of(patterns.begin(), patterns.end(), matches);
  }
  if (std::find(callees.begin(), callees.end(), true) != callees.end()) return callees;
  const std::string advice = names.advice_on(patterns.front());
  throw Error(formatted("--callers '{}' matches no function{}", patterns.front().text(),
                        advice.empty() ? "; `top` without it lists them" : advice));
}

void note_restless_threads(const Profile& profile, Diagnostics& diagnostics) {
  // Beside CPU time, wall time comes from context switches, and then all its waits are known.
  const auto is_cpu = [](const MetricAmount& entry) { return entry.metric.role == MetricRole::cpu; };
  const bool samples_prove_running = std::any_of(profile.metrics.begin(), profile.metrics.end(), is_cpu);
  std::vector<std::string> items;
  for (const auto& [label, running, span, hottest] :
       restless_threads(MetricView(profile.source), samples_prove_running)) {
    items.push_back(
        formatted("{} for {} of {} (hottest: {})", label, format_share(running, span), format_duration(span), hottest));
  }
  if (!items.empty()) diagnostics.note(formatted("Running almost without a break: {}.", list_some(items, 4)));
}

std::string_view how_to_get_positions(const Profile& profile) {
  if (!profile.may_have_dotnet_events()) {
    if (!profile.takes_elf_files)
      return "convert perf.data itself, or use `perf script --header` on the machine that recorded, or `-F +srcline`";
    return profile.source.view == View::raw ? "native code has them only in the readable view"
                                            : "only code whose DWARF is found has them (see --symbols)";
  }
  return profile.source.view == View::raw ? ".NET code has them only in the readable view"
                                          : "only .NET code whose portable PDB is found has them";
}

void warn_if_no_positions(const Profile& profile, const std::vector<TopRow>& rows, TopSubject subject,
                          Diagnostics& diagnostics) {
  const auto has_position = [subject](const TopRow& row) {
    return subject == TopSubject::line ? row.line != 0 : !row.file.empty();
  };
  if (profile.warned_of_lines || std::any_of(rows.begin(), rows.end(), has_position)) return;
  diagnostics.warn(formatted("the input has no source {}s; {}", subject == TopSubject::line ? "line" : "file",
                             how_to_get_positions(profile)));
}

UsualView usual_view_for(TopSubject subject) {
  if (subject == TopSubject::line || subject == TopSubject::file) return UsualView::readable;
  return subject == TopSubject::function || subject == TopSubject::caller ? UsualView::raw_with_advice : UsualView::raw;
}

Granularity granularity_of(TopSubject subject) {
  if (subject == TopSubject::line) return Granularity::line;
  if (subject == TopSubject::file) return Granularity::file;
  return subject == TopSubject::module ? Granularity::module : Granularity::function;
}

}  // namespace

void top(Job& job) {
  const ReportOptions& wanted = job.options.report;
  if (!wanted.callers.empty() && wanted.subject != TopSubject::function)
    throw Error::usage("--callers goes only with --by function");
  const TopSubject subject = wanted.callers.empty() ? wanted.subject : TopSubject::caller;
  Profile profile = load(job.options.inputs, job, needs_of_top(job.options));
  StackSource& source = profile.source;
  const FunctionSet callees =
      reshape(profile, job.options.reshaping, usual_view_for(subject), job.diagnostics, wanted.callers);
  const bool by_position = subject == TopSubject::line || subject == TopSubject::file;
  if (by_position && !job.options.reshaping.invert && charge_to_calling_lines(source))
    job.diagnostics.note(
        "Waits, and libraries that have no PDB, count as the self weight of the line that called them.");
  if (subject == TopSubject::line) forget_managed_first_lines(source);
  // The summary says which processes are busy; as rows, they would only push functions down.
  if (subject != TopSubject::thread) add_owner_frames(source, false, job.options.thread_frames);
  aggregate(source, granularity_of(subject));
  canonicalize(source);

  const MetricView view(source);
  TopReport report{source.about, view.metric, view.total_weight(), subject, {}};
  if (subject == TopSubject::thread) {
    report.rows = thread_rows(view);
    forget_cpu_times_of_a_part(source, job.options);
    if (view.metric.role == MetricRole::cpu || job.options.reshaping.no_waits)
      note_restless_threads(profile, job.diagnostics);
  } else if (subject == TopSubject::process) {
    report.rows = process_rows(view);
  } else if (subject == TopSubject::caller) {
    report.rows = frame_rows(view.frames, caller_totals(view, find_callees(view.frames, wanted.callers, callees)));
  } else {
    report.rows = frame_rows(view.frames, function_totals(source, view.self_weights()));
  }
  if (by_position) warn_if_no_positions(profile, report.rows, subject, job.diagnostics);
  sort_rows(report.rows, wanted.sort_by_total.value_or(subject == TopSubject::caller));
  report.rows.resize(std::min(report.rows.size(), wanted.row_limit()));
  print_report(job, [&](Output& out) { write_top(report, wanted.style, out); });
}

}  // namespace t2s
