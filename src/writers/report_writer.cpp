#include "trace2speedscope/writers/report_writer.hpp"

#include <algorithm>

#include "about_text.hpp"
#include "report_as_json.hpp"
#include "report_text.hpp"
#include "table.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

std::string describe_hot_path(std::vector<std::string> path) {
  constexpr std::ptrdiff_t kept_at_each_end = 3;
  constexpr std::size_t longest_name = 60;
  if (std::ssize(path) > 2 * kept_at_each_end + 1) {
    path.erase(path.begin() + kept_at_each_end + 1, path.end() - kept_at_each_end);
    path[kept_at_each_end] = "…";
  }
  for (std::string& name : path) name = clip_back(name, longest_name);
  return "Hot path: " + join(path, " > ");
}

class ReportWriter {
 public:
  ReportWriter(const Report& report, const ReportLayout& layout, Output& out)
      : report_(report), layout_(layout), is_markdown_(layout.style.format == ReportFormat::markdown), out_(out) {}

  void write() {
    write_opening();
    write_findings();
    write_functions();
    write_requests();
    write_processes();
  }

 private:
  [[nodiscard]] std::size_t row_limit(std::size_t usual) const {
    return layout_.rows == 0 ? SIZE_MAX : layout_.rows.value_or(usual);
  }

  // `bullet` goes before the first line, and the others are indented as far.
  void write_paragraph(const std::string& text, const std::string& bullet = {}) {
    if (is_markdown_) {
      out_ << bullet;
      return write_line(text, layout_.style, out_);
    }
    constexpr std::size_t usual_width = 120;
    constexpr std::size_t least_width = 20;
    const std::size_t width = std::clamp(layout_.style.width.value_or(usual_width), least_width, usual_width);
    std::string margin = bullet;
    for (const std::string& line : wrap_lines({printable(text)}, width - bullet.size())) {
      out_ << margin << line << '\n';
      margin.assign(bullet.size(), ' ');
    }
  }

  void write_heading(std::string_view heading) {
    out_ << (is_markdown_ ? "### " : "\n") << heading << (is_markdown_ ? "\n\n" : "\n");
  }

  void write_table(const Table& table, std::size_t left_out) {
    table.write(layout_.style, out_);
    if (is_markdown_) out_ << '\n';
    if (left_out > 0) write_paragraph(formatted("And {} more; -n 0 lists all.", format_count(left_out)));
  }

  void write_opening() {
    if (!report_.about.title.empty()) write_paragraph(report_.about.title, is_markdown_ ? "## " : "");
    // Damage is among the warnings.
    About about = report_.about;
    about.damage.clear();
    for (const std::string& line : about_lines(about)) write_paragraph(line);
    for (const std::string& warning : report_.warnings) write_paragraph(warning, "- ");
  }

  void write_findings() {
    write_heading("Findings");
    if (report_.findings.empty()) write_paragraph("None.");
    for (std::size_t index = 0; index < report_.findings.size(); ++index) {
      const Finding& finding = report_.findings[index];
      const std::string number = formatted("{}. ", index + 1);
      write_paragraph(formatted("{}, {:.0f}%: {}", name_of(finding.kind), 100 * finding.share, finding.text), number);
      // Markdown takes what is indented four more than its list item for code, in which nothing is markup.
      out_ << std::string(number.size() + (is_markdown_ ? 4 : 0), ' ') << (is_markdown_ ? "" : "$ ")
           << printable(command_for(finding, layout_)) << (is_markdown_ ? "\n\n" : "\n");
    }
    if (const std::string figures = describe_runtime(report_); !figures.empty()) write_paragraph(figures);
  }

  void write_functions() {
    constexpr std::size_t usual_rows = 5;
    if (report_.functions.empty()) return;
    write_heading("The application's functions, with the libraries that they call and without waits");
    const Metric& metric = report_.metric;
    Table table({"Self", "Self %", "Total", "Total %", "Function"}, "Where");
    for (std::size_t index = 0; index < std::min(report_.functions.size(), row_limit(usual_rows)); ++index) {
      const TopRow& row = report_.functions[index];
      const auto [self, total] = row.weights;
      const bool has_line = !row.file.empty() && row.line != 0;
      table.add_row({metric.format(self), format_share(self, report_.running), metric.format(total),
                     format_share(total, report_.running), row.name},
                    has_line ? formatted("{}:{}", base_name(row.file), row.line) : "");
    }
    write_table(table, 0);
    if (report_.hot_path.size() > 1) write_paragraph(describe_hot_path(report_.hot_path));
  }

  void write_requests() {
    constexpr std::size_t usual_rows = 5;
    if (!report_.requests || report_.requests->empty()) return;
    const std::vector<RequestSummary>& requests = *report_.requests;
    write_heading("Requests");
    RequestTable text = request_table(requests, row_limit(usual_rows));
    Table table(std::move(text.headings), "Of these");
    for (const std::vector<std::string>& row : text.rows) table.add_row({row.begin(), row.end() - 1}, row.back());
    write_table(table, requests.size() - text.rows.size());
  }

  // A parent's total is at least its child's, so the heaviest rows make a tree of their own.
  void write_processes() {
    constexpr std::size_t usual_rows = 10;
    constexpr std::size_t deepest_indent = 12;
    const std::vector<ProcessShare>& processes = report_.processes;
    if (processes.size() < 2) return;
    std::vector<const ProcessShare*> rows;
    rows.reserve(processes.size());
    for (const ProcessShare& row : processes) rows.push_back(&row);
    std::stable_sort(rows.begin(), rows.end(), [](auto* a, auto* b) { return a->weights.total > b->weights.total; });
    rows.resize(std::min(rows.size(), row_limit(usual_rows)));
    std::sort(rows.begin(), rows.end());

    write_heading("Processes");
    Table table({"Self", "Self %", "With children", "Process"});
    for (const ProcessShare* row : rows) {
      std::string name;
      for (std::size_t level = std::min(row->depth, deepest_indent); level > 0; --level)
        name += level > 1 ? "· " : "└ ";
      name += row->process.label().empty() ? "unknown" : row->process.label();
      table.add_row({report_.metric.format(row->weights.self), format_share(row->weights.self, report_.running),
                     format_share(row->weights.total, report_.running), name});
    }
    write_table(table, processes.size() - rows.size());
  }

  const Report& report_;
  const ReportLayout& layout_;
  bool is_markdown_;
  Output& out_;
};

}  // namespace

void write_report(const Report& report, const ReportLayout& layout, Output& out) {
  if (layout.style.format == ReportFormat::json) return write_json(report_as_json(report, layout), out);
  ReportWriter(report, layout, out).write();
}

}  // namespace t2s
