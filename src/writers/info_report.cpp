#include "trace2speedscope/writers/info_report.hpp"

#include "about_json.hpp"
#include "report_json.hpp"
#include "table.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

Json id_json(std::optional<std::int64_t> id) { return id ? Json(*id) : Json(nullptr); }

Json process_json(const ProcessAmount& entry, const Metric& metric) {
  Json json{{"pid", id_json(entry.process.pid)},
            {"name", entry.process.name},
            {"samples", entry.amount.samples},
            {"total", weight_json(entry.amount.weight, metric)}};
  if (!entry.process.command_line.empty()) json["command_line"] = entry.process.command_line;
  Json& threads = json["threads"] = Json::array();
  for (const ThreadAmount& thread : entry.threads) {
    threads.push_back({{"tid", id_json(thread.thread.tid)},
                       {"name", thread.thread.name},
                       {"samples", thread.amount.samples},
                       {"total", weight_json(thread.amount.weight, metric)}});
  }
  return json;
}

Json info_json(const InfoReport& report) {
  Json metrics = Json::array();
  for (const auto& [metric, amount] : report.metrics) {
    metrics.push_back({{"name", metric.name},
                       {"unit", metric.unit_name()},
                       {"samples", amount.samples},
                       {"total", weight_json(amount.weight, metric)}});
    if (!metric.event.empty()) metrics.back()["event"] = metric.event;
  }
  Json processes = Json::array();
  for (const ProcessAmount& process : report.processes) processes.push_back(process_json(process, report.chosen));
  return {{"format", report.format}, {"duration_ns", report.about.span}, {"warnings", report.warnings},
          {"metrics", metrics},      {"processes", processes},           {"about", about_json(report.about)}};
}

Table process_table(const InfoReport& report) {
  constexpr std::size_t most_threads = 10;
  Weight total = 0;
  for (const ProcessAmount& entry : report.processes) total += entry.amount.weight;
  Table table({"Samples", "Total", "Share", "Process and threads"});
  const auto cells = [&](const Amount& amount, const std::string& label) {
    return std::vector{format_count(amount.samples), report.chosen.format(amount.weight),
                       format_share(amount.weight, total), label.empty() ? "unknown" : label};
  };
  for (const ProcessAmount& entry : report.processes) {
    table.add_row(cells(entry.amount, entry.process.label()), entry.process.command_line);
    const std::size_t shown = report.processes.size() == 1 ? entry.threads.size() : most_threads;
    Amount rest;
    for (std::size_t index = 0; index < entry.threads.size(); ++index) {
      const ThreadAmount& thread = entry.threads[index];
      if (index < shown) table.add_row(cells(thread.amount, thread.thread.label()), {}, 2);
      if (index >= shown) rest += thread.amount;
    }
    if (entry.threads.size() > shown)
      table.add_row(cells(rest, format_count(entry.threads.size() - shown, "more thread")), {}, 2);
  }
  return table;
}

}  // namespace

void write_info(const InfoReport& report, const ReportStyle& style, Output& out) {
  if (style.format == ReportFormat::json) {
    write_json(info_json(report), out);
    return;
  }
  out << "Format:   " << report.format << '\n';
  if (report.about.span > 0) out << "Duration: " << format_duration(report.about.span) << '\n';
  const auto write_fact = [&out](std::string_view label, std::string_view text) {
    if (!text.empty()) out << formatted("{:<10}{}\n", label, printable(text));
  };
  write_fact("Title:", report.about.title);
  write_fact("Recorded:", report.about.date);
  write_fact("Recorder:", report.about.recorder);
  write_fact("Runtime:", report.about.runtime);
  for (const auto& [option, dropped] : report.about.options)
    write_fact("Applied:", dropped.empty() ? option : formatted("{} (dropped {})", option, dropped));
  for (const std::string& note : report.about.notes) write_fact("Note:", note);
  if (report.metrics.empty()) {
    out << "Samples:  none\n";
    return;
  }
  Table metrics({"Samples", "Total", "Metric"});
  for (const auto& [metric, amount] : report.metrics) {
    metrics.add_row({format_count(amount.samples), metric.format(amount.weight), metric.name}, metric.event);
  }
  out << '\n';
  metrics.write(style, out);
  out << '\n';
  if (report.metrics.size() > 1) write_line(formatted("For {}:", report.chosen.name), style, out);
  process_table(report).write(style, out);
}

}  // namespace t2s
