#include "trace2speedscope/writers/check_writer.hpp"

#include <algorithm>
#include <cmath>

#include "about_json.hpp"
#include "about_text.hpp"
#include "assets.hpp"
#include "check_text.hpp"
#include "escape.hpp"
#include "table.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/writers/svg.hpp"

namespace t2s {
namespace {

// Time and bytes are whole. A mean of counts keeps two decimals.
Json mean_json(double weight, const Metric& metric) {
  const double bound = static_cast<double>(limits::magnitude);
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

// Five runs give each warning five times over, and the result has to fit on a screen.
std::vector<std::string> first_warnings(const std::vector<std::string>& warnings) {
  constexpr std::size_t most = 3;
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < std::min(warnings.size(), most); ++index)
    lines.push_back(formatted("Warning: {}.", warnings[index]));
  if (warnings.size() > most)
    lines.push_back(formatted("And {}.", format_count(warnings.size() - most, "more warning")));
  return lines;
}

void write_html_paragraphs(const std::vector<std::string>& paragraphs, std::string_view style_class, Output& out) {
  for (const std::string& paragraph : paragraphs)
    out << "<p class=\"" << style_class << "\">" << xml_text(paragraph) << "</p>\n";
}

void write_html_row(std::string_view tag, std::vector<std::string> cells, const std::string& place, Output& out) {
  cells.push_back(place);
  out << "<tr>";
  for (const std::string& cell : cells) out << formatted("<{0}>{1}</{0}>", tag, xml_text(cell));
  out << "</tr>\n";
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

void write_check_page(const CheckReport& report, const Comparison& sides, const WriteOptions& options, Output& out) {
  const CheckText text(report);
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
      << R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'"><link rel="icon" href="data:,">)"
      << "\n<title>" << xml_text(text.headline) << "</title>\n<style>\n"
      << assets::check_css << "</style>\n</head>\n<body>\n<header>\n<h1 class=\"" << verdict_name(report.check.verdict)
      << "\">" << xml_text(text.headline) << "</h1>\n";
  write_html_paragraphs(text.findings, "finding", out);
  if (!text.rows.empty()) {
    out << "<table>\n";
    write_html_row("th", text.headings, "Where", out);
    for (const CheckText::Row& row : text.rows) write_html_row("td", row.cells, row.place, out);
    out << "</table>\n";
  }
  write_html_paragraphs(text.footnotes, "footnote", out);
  write_html_paragraphs(first_warnings(report.warnings), "footnote", out);
  out << "</header>\n";
  if (sides.new_total > 0) write_svg_difference_element(sides, options, out);
  out << "</body>\n</html>\n";
}

}  // namespace t2s
