#include "trace2speedscope/writers/function_reports.hpp"

#include <array>
#include <utility>

#include "about_json.hpp"
#include "about_text.hpp"
#include "report_json.hpp"
#include "table.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// In the order of TopSubject.
constexpr std::array subject_headings{"Function", "Line", "File", "Module", "Thread", "Process", "Caller"};

std::string file_and_line(std::string_view file, std::uint32_t line) {
  return line == 0 ? std::string(file) : formatted("{}:{}", file, line);
}

// Where a function is, as far as its name does not say so already.
std::string aside_of(const TopRow& row) {
  if (!row.file.empty() && row.line != 0) return file_and_line(row.file, row.line);
  return row.name_has_module ? "" : row.module;
}

void add_position(Json& row, std::string_view file, std::uint32_t line) {
  row["file"] = file.empty() ? Json(nullptr) : Json(file);
  row["line"] = line == 0 ? Json(nullptr) : Json(line);
}

// A terminal has the summary to say the rest, but Markdown is pasted where that is not.
void write_heading(const About& about, const ReportStyle& style, Output& out) {
  if (!about.title.empty()) write_line(about.title, style, out);
  if (style.format == ReportFormat::markdown) return;
  for (const std::string& note : about.notes) write_line(note, style, out);
}

void write_closing_lines(const std::vector<std::string>& lines, const ReportStyle& style, Output& out) {
  if (style.format != ReportFormat::markdown) return;
  out << '\n';
  for (const std::string& line : lines) write_line(line, style, out);
}

Json top_json(const TopReport& report) {
  Json rows = Json::array();
  for (const TopRow& row : report.rows) {
    rows.push_back({{"name", row.name},
                    {"module", row.module},
                    {"self", weight_json(row.weights.self, report.metric)},
                    {"total", weight_json(row.weights.total, report.metric)}});
    add_position(rows.back(), row.file, row.line);
  }
  return {{"metric", report.metric.name},
          {"unit", report.metric.unit_name()},
          {"total", weight_json(report.total, report.metric)},
          {"rows", rows},
          {"about", about_json(report.about)}};
}

Json diff_json(const DiffReport& report) {
  const Comparison& comparison = report.comparison;
  const Metric& metric = comparison.source.metrics.front();
  Json rows = Json::array();
  for (const FunctionChange& change : report.rows) {
    const Frame frame = comparison.source.frames[change.frame];
    rows.push_back({{"name", frame.name},
                    {"module", frame.module},
                    {"old_self", weight_json(change.before.self, metric)},
                    {"new_self", weight_json(change.after.self, metric)},
                    {"old_total", weight_json(change.before.total, metric)},
                    {"new_total", weight_json(change.after.total, metric)}});
    add_position(rows.back(), frame.file, frame.first_line);
  }
  return {{"metric", metric.name},
          {"unit", metric.unit_name()},
          {"old_total", weight_json(comparison.old_total, metric)},
          {"new_total", weight_json(comparison.new_total, metric)},
          {"rows", rows},
          {"old_about", about_json(report.old_about)},
          {"new_about", about_json(report.new_about)}};
}

std::vector<std::string> closing_lines(const DiffReport& report) {
  std::vector<std::string> lines;
  lines.reserve(report.faults.size());
  for (const std::string& fault : report.faults) lines.push_back(formatted("Failed: {}.", fault));
  // The user's notes are the same for both sides, and come once.
  About before = report.old_about;
  About after = report.new_about;
  before.notes.clear();
  after.notes.clear();
  lines.push_back("Old: " + join(about_lines(before), " "));
  lines.push_back("New: " + join(about_lines(after), " "));
  lines.insert(lines.end(), report.new_about.notes.begin(), report.new_about.notes.end());
  return lines;
}

}  // namespace

void write_top(const TopReport& report, const ReportStyle& style, Output& out) {
  if (style.format == ReportFormat::json) return write_json(top_json(report), out);
  write_heading(report.about, style, out);
  write_line(formatted("Total: {}", report.metric.format_with_name(report.total)), style, out);
  const bool by_line = report.subject == TopSubject::line;
  const bool by_function = report.subject == TopSubject::function || report.subject == TopSubject::caller;
  Table table({"Self", "Self %", "Total", "Total %", subject_headings[static_cast<std::size_t>(report.subject)]},
              by_line ? "Function" : "Module");
  for (const TopRow& row : report.rows) {
    std::string name = row.name;
    std::string aside = by_function ? aside_of(row) : "";
    if (by_line && !row.file.empty()) aside = std::exchange(name, file_and_line(row.file, row.line));
    const auto [self, total] = row.weights;
    table.add_row({report.metric.format(self), format_share(self, report.total), report.metric.format(total),
                   format_share(total, report.total), name},
                  aside == name ? "" : aside);
  }
  table.write(style, out);
  write_closing_lines(about_lines(report.about), style, out);
}

void write_diff(const DiffReport& report, const ReportStyle& style, Output& out) {
  if (style.format == ReportFormat::json) return write_json(diff_json(report), out);
  const Comparison& comparison = report.comparison;
  const Metric& metric = comparison.source.metrics.front();
  write_heading(report.new_about, style, out);
  write_line(formatted("Total: {} before, {} after ({:+.1f}%)", metric.format_with_name(comparison.old_total),
                       metric.format(comparison.new_total),
                       percent_of(comparison.new_total - comparison.old_total, comparison.old_total)),
             style, out);
  Table table({"Points", "Old self %", "New self %", "Old self", "New self", "Function"});
  for (const FunctionChange& change : report.rows) {
    if (change.before.self == 0 && change.after.self == 0) continue;
    const TopRow row = row_of(comparison.source.frames[change.frame]);
    table.add_row({formatted("{:+.1f}", change.points),
                   change.before.total == 0 ? "new" : format_share(change.before.self, comparison.old_total),
                   change.after.total == 0 ? "gone" : format_share(change.after.self, comparison.new_total),
                   metric.format(change.before.self), metric.format(change.after.self), row.name},
                  aside_of(row));
  }
  table.write(style, out);
  write_closing_lines(closing_lines(report), style, out);
}

}  // namespace t2s
