#include "trace2speedscope/writers/html.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "about_text.hpp"
#include "assets.hpp"
#include "check_text.hpp"
#include "escape.hpp"
#include "html_data.hpp"
#include "html_header.hpp"
#include "packed_text.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

void write_page_start(std::string_view title, Output& out) {
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
      << R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'">)" << '\n'
      << R"(<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">)"
      << "\n<title>" << xml_text(title) << "</title>\n<style>\n"
      << assets::page_css << "</style>\n</head>\n<body>\n";
}

void write_packed_block(std::string_view name, std::string_view bytes, Output& out) {
  out << R"(<script type="text/plain" data-packed=")" << name << "\">" << packed_text(bytes) << "</script>\n";
}

void write_page_end(const Json& index, bool packs_script, Output& out) {
  write_packed_block("index", compact_json(index), out);
  const std::string script = formatted("{}{}startPage();\n", assets::common_js, assets::page_js);
  if (packs_script) write_packed_block("script", script, out);
  out << "<script>\n"
      << assets::unpack_js << (packs_script ? assets::run_packed_js : script) << "</script>\n</body>\n</html>\n";
}

Json source_text_json(const SourceText& files) {
  Json list = Json::array();
  for (const auto& [file, lines] : files) list.push_back(Json::array({file, lines}));
  return list;
}

void write_comparison_page(const ComparisonHeader& header, const Comparison& picture, const Json& comparison,
                           Output& out) {
  write_page_start(header.headline, out);
  write_comparison_header(header, out);
  out << assets::page_html;
  PageData data;
  write_packed_block("0", data.add_comparison(picture), out);
  Json index = data.index();
  index["title"] = header.headline;
  index["comparison"] = comparison;
  write_page_end(index, false, out);
}

std::vector<std::string> describe_diff(const DiffReport& report) {
  const Comparison& comparison = report.comparison;
  const Metric& metric = comparison.source.metrics.front();
  std::vector<std::string> lines;
  for (const std::string& fault : report.faults) lines.push_back(formatted("Failed: {}.", fault));
  if (report.has_thresholds && report.faults.empty()) lines.emplace_back("Passed: no change is over its threshold.");
  lines.push_back(formatted("The total went from {} to {} ({:+.1f}%).", metric.format_with_name(comparison.old_total),
                            metric.format(comparison.new_total),
                            percent_of(comparison.new_total - comparison.old_total, comparison.old_total)));
  if (!report.rows.empty() && report.rows.front().points != 0) {
    const FunctionChange& largest = report.rows.front();
    lines.back() +=
        formatted(" The largest change is in {}, whose own share went from {} to {}.",
                  comparison.source.frames[largest.frame].name, format_share(largest.before.self, comparison.old_total),
                  format_share(largest.after.self, comparison.new_total));
  }
  return lines;
}

}  // namespace

void write_page(const Page& page, Output& out) {
  write_page_start(page.title, out);
  write_page_header(page, out);
  if (page.only_rows) {
    write_still_table(page.profiles.front(), *page.only_rows, out);
    out << "</body>\n</html>\n";
    return;
  }
  out << assets::page_html;
  PageData data;
  for (std::size_t number = 0; number < page.profiles.size(); ++number)
    write_packed_block(std::to_string(number), data.add_profile(page.profiles[number], page.slice_length), out);
  data.add_events(page);
  Json index = data.index();
  index["title"] = page.title;
  index["exporter"] = page.exporter;
  index["opensInverted"] = page.opens_inverted;
  index["metricWithoutWaits"] = page.metric_without_waits;
  index["sourceText"] = source_text_json(page.source_text);
  if (page.report) {
    for (const Finding& finding : page.report->findings)
      index["findings"].push_back(
          {{"kind", name_of(finding.kind)}, {"functions", finding.frames}, {"other", finding.other_culprit}});
  }
  write_page_end(index, page.packs_script, out);
}

void write_diff_page(const DiffReport& report, const Comparison& picture, const std::string& title,
                     const std::vector<std::string>& warnings, Output& out) {
  const Comparison& comparison = report.comparison;
  ComparisonHeader header{.verdict = !report.has_thresholds ? "" : (report.faults.empty() ? "pass" : "regression"),
                          .headline = title,
                          .paragraphs = describe_diff(report),
                          .headings = {"Old self", "New self", "Points", "Function", "Module"},
                          .rows = {},
                          .footnotes = report.new_about.notes,
                          .warnings = warnings,
                          .old_about = report.old_about,
                          .new_about = report.new_about};
  if (comparison.source.view == View::raw) {
    header.footnotes.emplace_back(
        "These are the recorder's own stacks. With --view readable, they would have no plumbing, "
        "and --no-waits would leave out an idle pool's spinning too.");
  }
  // The table under the graph has them all.
  constexpr std::size_t most_rows = 5;
  for (const FunctionChange& change : report.rows) {
    if (header.rows.size() == most_rows || std::abs(change.points) < 0.05) break;
    const Frame frame = comparison.source.frames[change.frame];
    header.rows.push_back({change.before.total == 0 ? "new" : format_share(change.before.self, comparison.old_total),
                           change.after.total == 0 ? "gone" : format_share(change.after.self, comparison.new_total),
                           formatted("{:+.1f}", change.points), std::string(frame.name), std::string(frame.module)});
  }
  write_comparison_page(header, picture, {{"by", "share"}, {"runs", {1, 1}}}, out);
}

void write_check_page(const CheckReport& report, const Comparison& picture, Output& out) {
  const CheckText text(report);
  ComparisonHeader header{.verdict = std::string(verdict_name(report.check.verdict)),
                          .headline = text.headline,
                          .paragraphs = text.findings,
                          .headings = text.headings,
                          .rows = {},
                          .footnotes = text.footnotes,
                          .warnings = first_warnings(report.warnings),
                          .old_about = report.old_about,
                          .new_about = report.new_about};
  header.headings.emplace_back("Where");
  for (const CheckText::Row& row : text.rows) header.rows.emplace_back(row.cells).push_back(row.place);
  write_comparison_page(
      header, picture, {{"by", "weight"}, {"runs", {report.check.old_repetitions, report.check.new_repetitions}}}, out);
}

}  // namespace t2s
