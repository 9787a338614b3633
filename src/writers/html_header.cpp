#include "html_header.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "about_text.hpp"
#include "clip_name.hpp"
#include "escape.hpp"
#include "report_text.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// In the order of Finding::Kind.
constexpr std::array<std::string_view, 10> finding_titles{
    "Hot code",           "Awaiting",    "Blocked threads", "Lock contention", "Thread pool starvation",
    "Garbage collection", "Compilation", "Exceptions",      "Spinning",        "Waiting for a CPU"};

constexpr auto option_meanings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"--no-waits", "Waiting time is left out"},
    {"--process", "Only a part of the recording is kept"},
    {"--thread", "Only a part of the recording is kept"},
    {"--from", "Only a window of time is kept"},
    {"--to", "Only a window of time is kept"},
    {"--cpu", "Only some CPUs are kept"},
    {"--include", "Only samples with a matching function are kept"},
    {"--exclude", "Samples with a matching function are left out"},
    {"--exclude-leaf", "Samples that end in a matching function are left out"},
    {"--focus", "Only a matching function and what it calls is kept"},
    {"--group", "Functions are grouped"},
    {"--preset", "Functions are grouped"},
    {"--fold", "Matching functions count as their callers"},
    {"--min-percent", "Light calls count as their callers"},
    {"--collapse-recursion", "Recursive calls are merged"},
    {"--count-samples", "Every sample counts as one"},
    {"--repair-stacks", "Stacks that were cut off have their roots restored"},
    {"--my-code", "What matches counts as the application's code"},
    {"--invert", "The page opens with its flame graph inverted"},
});

void write_element(std::string_view tag, std::string_view style, std::string_view text, Output& out) {
  out << formatted("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : formatted(R"( class="{}")", style), xml_text(text));
}

void write_fact(std::string_view name, const std::string& value, Output& out) {
  if (!value.empty()) out << formatted("<dt>{}</dt><dd>{}</dd>\n", name, xml_text(value));
}

std::string date_for_people(std::string_view date) {
  const bool is_utc = remove_suffix(date, "Z");
  const bool is_iso = date.size() > 10 && date[10] == 'T';
  return (is_iso ? replace_all(date, "T", " ") : std::string(date)).append(is_utc ? " UTC" : "");
}

void write_facts(const About& about, const std::string& application, Output& out) {
  out << "<dl>\n";
  write_fact("Application", application, out);
  write_fact("Runtime", about.runtime, out);
  write_fact("Recorded", date_for_people(about.date), out);
  write_fact("Length", about.span > 0 ? format_duration(about.span) : "", out);
  write_fact("Runs", about.repetitions > 1 ? format_count(about.repetitions) : "", out);
  write_fact("Recorder", about.recorder, out);
  write_fact("Events", join(about.recorded_events, ", "), out);
  write_fact("From", name_inputs(about), out);
  out << "</dl>\n";
}

// `html` is escaped already.
void write_notice(std::string_view style, std::string_view label, std::string_view html, Output& out) {
  out << formatted("<p class=\"notice {}\"><b>{}</b> <span>{}</span></p>\n", style, label, html);
}

void write_notices(const About& about, Output& out) {
  for (const std::string& damage : about.damage) write_notice("damage", "Damaged", xml_text(damage + "."), out);
  for (const auto& [option, dropped] : about.options) {
    const std::string_view word = std::string_view(option).substr(0, option.find(' '));
    const auto known = std::find_if(option_meanings.begin(), option_meanings.end(),
                                    [&](const auto& entry) { return entry.first == word; });
    write_notice("applied", dropped.empty() ? "Changed" : "Filtered",
                 formatted("{}: <code>{}</code>{}", known == option_meanings.end() ? "Applied" : known->second,
                           xml_text(option), dropped.empty() ? "" : formatted(" dropped {}.", xml_text(dropped))),
                 out);
  }
}

// The first `numbers` cells of a row are figures. The name that follows them is shown first, to be seen at any width.
void write_html_table(std::string_view id, const std::vector<std::string>& headings,
                      const std::vector<std::vector<std::string>>& rows, std::size_t numbers, Output& out) {
  const auto is_used = [&](std::size_t column) {
    return std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return !row[column].empty(); });
  };
  const std::size_t columns = is_used(headings.size() - 1) ? headings.size() : headings.size() - 1;
  const auto write_row = [&](std::string_view tag, const std::vector<std::string>& cells) {
    out << "<tr>";
    write_element(tag, "name", cells[numbers], out);
    for (std::size_t column = 0; column < columns; ++column) {
      if (column != numbers) write_element(tag, column < numbers ? "number" : "aside", cells[column], out);
    }
    out << "</tr>\n";
  };
  out << R"(<div class="scrolls"><table id=")" << id << "\"><thead>";
  write_row("th", headings);
  out << "</thead><tbody>";
  for (const std::vector<std::string>& row : rows) write_row("td", row);
  out << "</tbody></table></div>\n";
}

void write_requests_table(const std::vector<RequestSummary>& requests, Output& out) {
  constexpr std::size_t most_rows = 100;
  const RequestTable table = request_table(requests, most_rows);
  std::vector<std::string> headings = table.headings;
  headings.emplace_back("Of these");
  out << formatted("<details><summary>How long the requests took ({})</summary>\n",
                   format_count(requests.size(), "kind"));
  write_html_table("requests", headings, table.rows, headings.size() - 2, out);
  if (requests.size() > most_rows)
    write_element("p", "hint", formatted("And {} more.", format_count(requests.size() - most_rows)), out);
  out << "</details>\n";
}

void write_findings_section(const Report& report, Output& out) {
  out << "<h2>Findings</h2>\n";
  const std::string whole = report.metric.unit == Unit::nanoseconds
                                ? "the application's time, which leaves idle threads out"
                                : formatted("the metric {}", report.metric.name);
  write_element("p", "hint",
                report.findings.empty() ? "None." : formatted("Each with its share of {}. Shares can overlap.", whole),
                out);
  out << "<ol id=\"findings\">\n";
  for (const Finding& finding : report.findings) {
    out << formatted(R"(<li><span class="share" style="--share:{0:.0f}%">{0:.0f}%</span><div>)", 100 * finding.share);
    write_element("h3", "", finding_titles.at(static_cast<std::size_t>(finding.kind)), out);
    write_element("p", "", finding.text, out);
    out << "</div></li>\n";
  }
  out << "</ol>\n";
  if (const std::string figures = describe_runtime(report); !figures.empty()) write_element("p", "hint", figures, out);
  if (report.requests && !report.requests->empty()) write_requests_table(*report.requests, out);
}

void write_remarks(const std::vector<std::string>& remarks, bool is_open, Output& out) {
  if (remarks.empty()) return;
  out << formatted(R"(<details id="remarks"{}><summary>How far to trust it ({})</summary><ul>)", is_open ? " open" : "",
                   format_count(remarks.size(), "remark"));
  for (const std::string& remark : remarks) write_element("li", "", remark, out);
  out << "</ul></details>\n";
}

}  // namespace

void write_page_header(const Page& page, Output& out) {
  const StackSource& source = page.profiles.front();
  Weight waiting = 0;
  std::set<std::size_t> threads;
  for (const Track& track : source.tracks) {
    waiting += holds_waits(source, track) ? track.weight() : 0;
    threads.insert(thread_behind(source, track));
  }
  out << "<header>\n<div class=\"lead\">\n";
  write_element("h1", "", page.title, out);
  write_element("p", "summary", explain_total(MetricView(source), threads.size(), waiting), out);
  for (const std::string& note : source.about.notes) write_element("p", "note", note, out);
  write_notices(source.about, out);
  for (const std::string& remark : page.remarks) write_notice("applied", "Left out", xml_text(remark), out);
  out << "</div>\n<section class=\"findings\">\n";
  if (page.report) write_findings_section(*page.report, out);
  out << "</section>\n<section class=\"facts\">\n<h2>The recording</h2>\n";
  write_facts(source.about, page.application, out);
  if (page.report) write_remarks(page.report->warnings, page.report->findings.empty(), out);
  out << "</section>\n</header>\n";
}

void write_still_table(const StackSource& source, std::size_t most_rows, Output& out) {
  constexpr std::size_t longest_name = 100;
  const MetricView profile(source);
  const Weight whole = profile.total_weight();
  std::vector<TopRow> functions = frame_rows(source.frames, function_totals(source, profile.self_weights()));
  sort_rows(functions, false);
  functions.resize(std::min(functions.size(), most_rows));
  std::vector<std::vector<std::string>> rows;
  for (const TopRow& row : functions) {
    const auto [self, total] = row.weights;
    rows.push_back({profile.metric.format(self), format_share(self, whole), profile.metric.format(total),
                    format_share(total, whole), clip_name(printable(row.name), longest_name), row.module});
  }
  out << "<h2>Functions</h2>\n";
  write_element("p", "hint", "Self is what a function took itself, and total adds all that it called.", out);
  write_html_table("heaviest", {"Self", "Self %", "Total", "Total %", "Function", "Module"}, rows, 4, out);
}

void write_comparison_header(const ComparisonHeader& header, Output& out) {
  out << "<header>\n<div class=\"lead\">\n";
  write_element("h1", header.verdict, header.headline, out);
  for (const std::string& paragraph : header.paragraphs) write_element("p", "summary", paragraph, out);
  for (const std::string& footnote : header.footnotes) write_element("p", "note", footnote, out);
  out << "</div>\n<section class=\"findings\">\n";
  if (!header.rows.empty()) {
    out << "<h2>What changed</h2>\n";
    write_html_table("changes", header.headings, header.rows, header.headings.size() - 2, out);
  }
  write_remarks(header.warnings, true, out);
  out << "</section>\n<section class=\"facts\">\n";
  for (const About* about : {&header.old_about, &header.new_about}) {
    write_element("h2", "", about == &header.old_about ? "Old" : "New", out);
    write_facts(*about, {}, out);
    write_notices(*about, out);
  }
  out << "</section>\n</header>\n";
}

}  // namespace t2s
