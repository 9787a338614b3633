#include "needs.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

bool asks_for_latency(const Options& options) { return equal_any_case(options.metric, latency_time().name); }

// Some options need more than the output does.
Needs with_options(Needs needs, const Options& options) {
  needs.latency = needs.latency || asks_for_latency(options);
  if (options.reshaping.view) needs.readable = options.reshaping.view == View::readable;
  if (asks_for_latency(options)) needs.readable = true;
  needs.event_payloads = needs.events && options.event_payloads;
  if (options.reshaping.repair_stacks) needs.detail = Detail::runs;
  if (options.selection.has_window()) needs.detail = Detail::samples;
  return needs;
}

}  // namespace

bool shows_time(const Destination& destination, const Options& options) {
  // Requests overlap and belong to no thread, so a profile for each row of them would only scatter their time.
  if (asks_for_latency(options) && !destination.format->has_events) return false;
  return destination.format->shows == OutputFormat::Shows::timelines && !options.all_threads;
}

bool goes_by_functions(const Reshaping& wanted) { return wanted.collapse_recursion || wanted.min_percent > 0; }

Needs needs_of_findings(const Options& options) {
  const bool is_readable = options.reshaping.view != View::raw || asks_for_latency(options);
  // A run's count of samples cannot be divided among slices of time.
  const Detail detail = options.reshaping.count_samples ? Detail::samples : Detail::runs;
  return with_options({.detail = options.record.repetitions ? Detail::totals : detail,
                       .lines = true,
                       .other_metrics = true,
                       .readable = is_readable,
                       .latency = is_readable,
                       .events = is_readable},
                      options);
}

Needs needs_of(const Destination& destination, const Options& options) {
  if (destination.format->has_findings) return needs_of_findings(options);
  const bool merges_lines = goes_by_functions(options.reshaping);
  return with_options({.detail = shows_time(destination, options) ? Detail::runs : Detail::totals,
                       .lines = destination.format->lines != OutputFormat::Lines::none && !merges_lines,
                       .readable = destination.format->usual_view == UsualView::readable,
                       .events = destination.format->has_events && shows_time(destination, options)},
                      options);
}

Needs needs_of_top(const Options& options) {
  const ReportOptions& report = options.report;
  const bool tells_restless_threads = report.subject == TopSubject::thread && report.style.format != ReportFormat::json;
  const bool by_position = report.subject == TopSubject::line || report.subject == TopSubject::file;
  return with_options({.detail = tells_restless_threads ? Detail::runs : Detail::totals,
                       .lines = by_position,
                       .readable = by_position,
                       .events = tells_restless_threads && options.reshaping.no_waits},
                      options);
}

Needs needs_of_report(const Options& options) {
  Needs needs = with_options(
      {.detail = Detail::runs, .lines = true, .other_metrics = true, .latency = true, .events = true}, options);
  needs.readable = true;
  return needs;
}

Needs needs_of_check(const Options& options) {
  return with_options({.detail = Detail::totals, .lines = true, .readable = true}, options);
}

Needs needs_of_sums(const Options& options) { return with_options({.detail = Detail::totals}, options); }

}  // namespace t2s
