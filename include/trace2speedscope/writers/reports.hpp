// The reports, as a table or as JSON. Their JSON keys are a promise: add to them, never change them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/views/inventory.hpp"

namespace t2s {

enum class ReportFormat : std::uint8_t { table, json, markdown };

struct ReportStyle {
  ReportFormat format = ReportFormat::table;
  // Of the terminal. Names are clipped to fit it, and numbers never.
  std::optional<std::size_t> width;
};

struct InfoReport {
  std::string format;
  Nanos duration = 0;
  std::vector<std::string> warnings;
  std::vector<MetricAmount> metrics;
  Metric chosen;
  std::vector<ProcessAmount> processes;
};

struct TopRow {
  std::string name;
  std::string module;
  Totals weights;
};

struct TopReport {
  Metric metric;
  Weight total = 0;
  std::string subject;  // the heading of the names
  std::vector<TopRow> rows;
};

void write_top(const TopReport& report, const ReportStyle& style, Output& out);
void write_diff(const Comparison& comparison, const std::vector<FunctionChange>& rows, const ReportStyle& style,
                Output& out);
// Markdown is read where the warnings are not, so it repeats why a check failed.
void write_verdict(const std::vector<std::string>& faults, const ReportStyle& style, Output& out);
void write_info(const InfoReport& report, const ReportStyle& style, Output& out);

}  // namespace t2s
