// The report of `info`.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/views/inventory.hpp"
#include "trace2speedscope/writers/report_style.hpp"

namespace t2s {

struct InfoReport {
  std::string format;
  About about;
  std::vector<std::string> warnings;
  std::vector<MetricAmount> metrics;
  Metric chosen;
  std::vector<ProcessAmount> processes;
};

void write_info(const InfoReport& report, const ReportStyle& style, Output& out);

}  // namespace t2s
