// The top and diff reports.
#include "report_json.hpp"
#include "table.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/writers/reports.hpp"

namespace t2s {
namespace {

// A name that starts with its module need not be followed by it.
std::string module_aside(std::string_view name, std::string_view module) {
  return Frame{name, {}, module}.full_name() == name ? "" : std::string(module);
}

Json top_json(const TopReport& report) {
  Json rows = Json::array();
  for (const TopRow& row : report.rows) {
    rows.push_back({{"name", row.name},
                    {"module", row.module},
                    {"self", weight_json(row.weights.self, report.metric)},
                    {"total", weight_json(row.weights.total, report.metric)}});
  }
  return {{"metric", report.metric.name},
          {"unit", report.metric.unit_name()},
          {"total", weight_json(report.total, report.metric)},
          {"rows", rows}};
}

Json diff_json(const Comparison& comparison, const std::vector<FunctionChange>& changes) {
  const Metric& metric = comparison.source.metrics.front();
  Json rows = Json::array();
  for (const FunctionChange& change : changes) {
    const Frame frame = comparison.source.frames[change.frame];
    rows.push_back({{"name", frame.name},
                    {"module", frame.module},
                    {"old_self", weight_json(change.before.self, metric)},
                    {"new_self", weight_json(change.after.self, metric)},
                    {"old_total", weight_json(change.before.total, metric)},
                    {"new_total", weight_json(change.after.total, metric)}});
  }
  return {{"metric", metric.name},
          {"unit", metric.unit_name()},
          {"old_total", weight_json(comparison.old_total, metric)},
          {"new_total", weight_json(comparison.new_total, metric)},
          {"rows", rows}};
}

}  // namespace

void write_top(const TopReport& report, const ReportStyle& style, Output& out) {
  if (style.format == ReportFormat::json) return write_json(top_json(report), out);
  write_line(formatted("Total: {}", report.metric.format_with_name(report.total)), style, out);
  Table table({"Self", "Self %", "Total", "Total %", report.subject});
  for (const auto& [name, module, weights] : report.rows) {
    table.add_row({report.metric.format(weights.self), format_share(weights.self, report.total),
                   report.metric.format(weights.total), format_share(weights.total, report.total), name},
                  module == name ? "" : module_aside(name, module));
  }
  table.write(style, out);
}

void write_diff(const Comparison& comparison, const std::vector<FunctionChange>& rows, const ReportStyle& style,
                Output& out) {
  if (style.format == ReportFormat::json) return write_json(diff_json(comparison, rows), out);
  const Metric& metric = comparison.source.metrics.front();
  write_line(formatted("Total: {} before, {} after ({:+.1f}%)", metric.format_with_name(comparison.old_total),
                       metric.format(comparison.new_total),
                       percent_of(comparison.new_total - comparison.old_total, comparison.old_total)),
             style, out);
  Table table({"Points", "Old self %", "New self %", "Old self", "New self", "Function"});
  for (const FunctionChange& change : rows) {
    if (change.before.self == 0 && change.after.self == 0) continue;
    const Frame frame = comparison.source.frames[change.frame];
    table.add_row({formatted("{:+.1f}", change.points),
                   change.before.total == 0 ? "new" : format_share(change.before.self, comparison.old_total),
                   change.after.total == 0 ? "gone" : format_share(change.after.self, comparison.new_total),
                   metric.format(change.before.self), metric.format(change.after.self), std::string(frame.name)},
                  module_aside(frame.name, frame.module));
  }
  table.write(style, out);
}

void write_verdict(const std::vector<std::string>& faults, const ReportStyle& style, Output& out) {
  if (style.format != ReportFormat::markdown || faults.empty()) return;
  out << '\n';
  for (const std::string& fault : faults) write_line(formatted("Failed: {}.", fault), style, out);
}

}  // namespace t2s
