#include "trace2speedscope/writers/check_writer.hpp"

#include <algorithm>
#include <cmath>

#include "about_json.hpp"
#include "about_text.hpp"
#include "check_text.hpp"
#include "table.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// Time and bytes are whole. A mean of counts keeps two decimals.
Json mean_json(double weight, const Metric& metric) {
  const auto bound = static_cast<double>(limits::magnitude);
  if (metric.unit != Unit::count) return std::llround(std::clamp(weight, -bound, bound));
  return std::round(weight * 100) / 100 / static_cast<double>(power_of_ten(metric.decimals));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json check_json(const CheckReport& report) {
  const Check& check = report.check;
  Json rows = Json::array();
  for (std::size_t index = 0; index < shown_row_count(report, false); ++index) {
    const CheckRow& row = check.rows[index];
    rows.push_back({{"name", row.name},
                    {"module", row.module},
                    {"old", mean_json(row.change.before, check.metric)},
                    {"new", mean_json(row.change.after, check.metric)},
                    {"low", mean_json(row.change.low, check.metric)},
                    {"high", mean_json(row.change.high, check.metric)},
                    {"verdict", verdict_name(row.verdict)},
                    {"culprit", row.standing == CheckRow::Standing::culprit},
                    {"old_name", text_or_null(row.old_name)},
                    {"file", text_or_null(row.file)},
                    {"line", row.line == 0 ? Json() : Json(row.line)}});
  }
  return {{"verdict", verdict_name(check.verdict)},
          {"metric", check.metric.name},
          {"unit", check.metric.unit_name()},
          {"old_runs", check.old_repetitions},
          {"new_runs", check.new_repetitions},
          {"old_total", mean_json(check.total.before, check.metric)},
          {"new_total", mean_json(check.total.after, check.metric)},
          {"low", mean_json(check.total.low, check.metric)},
          {"high", mean_json(check.total.high, check.metric)},
          {"tolerance", check.tolerance},
          {"runs_needed", check.repetitions_needed == 0 ? Json() : Json(check.repetitions_needed)},
          {"grew_alike", check.grew_alike},
          {"findings", CheckText(report).findings},
          {"warnings", report.warnings},
          {"rows", rows},
          {"old_about", about_json(report.old_about)},
          {"new_about", about_json(report.new_about)}};
}

void write_check_paragraphs(const std::vector<std::string>& paragraphs, const ReportStyle& style, Output& out) {
  constexpr std::size_t usual_width = 120;
  for (const std::string& paragraph : paragraphs) {
    if (style.format == ReportFormat::markdown) {
      write_line(paragraph, style, out);
      continue;
    }
    for (const std::string& line : wrap_lines({printable(paragraph)}, style.width.value_or(usual_width)))
      out << line << '\n';
  }
}

}  // namespace

void write_check(const CheckReport& report, const ReportStyle& style, Output& out) {
  if (style.format == ReportFormat::json) return write_json(check_json(report), out);
  const bool is_markdown = style.format == ReportFormat::markdown;
  const CheckText text(report);
  out << (is_markdown ? "## " : "");
  write_check_paragraphs({text.headline}, style, out);
  write_check_paragraphs(text.findings, style, out);
  if (!text.rows.empty()) {
    Table table(text.headings, "Where");
    for (const CheckText::Row& row : text.rows) table.add_row(row.cells, row.place);
    out << (is_markdown ? "" : "\n");
    table.write(style, out);
    out << (is_markdown || !text.footnotes.empty() ? "\n" : "");
  }
  write_check_paragraphs(text.footnotes, style, out);
  if (is_markdown) write_check_paragraphs(first_warnings(report.warnings), style, out);
}

}  // namespace t2s
