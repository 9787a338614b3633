#include "needs.hpp"

namespace t2s {
namespace {

// Some options need more of time than the output does.
Needs with_options(Needs needs, const Options& options) {
  if (options.reshaping.repair_stacks) needs.detail = Detail::runs;
  if (options.selection.has_window()) needs.detail = Detail::samples;
  return needs;
}

}  // namespace

bool shows_time(const Destination& destination, const Options& options) {
  return destination.format->shows == OutputFormat::Shows::timelines && !options.all_threads;
}

Needs needs_of(const Destination& destination, const Options& options) {
  // These two go by functions: a recursive call has a line of its own, and each line is lighter than its function.
  const bool merges_lines = options.reshaping.collapse_recursion || options.reshaping.min_percent > 0;
  return with_options({.detail = shows_time(destination, options) ? Detail::runs : Detail::totals,
                       .lines = destination.format->lines != OutputFormat::Lines::none && !merges_lines},
                      options);
}

Needs needs_of_top(const Options& options) {
  const ReportOptions& report = options.report;
  const bool tells_restless_threads = report.subject == TopSubject::thread && report.style.format != ReportFormat::json;
  return with_options({.detail = tells_restless_threads ? Detail::runs : Detail::totals,
                       .lines = report.subject == TopSubject::line || report.subject == TopSubject::file},
                      options);
}

Needs needs_of_sums(const Options& options) { return with_options({.detail = Detail::totals}, options); }

}  // namespace t2s
