// The reports of `top` and `diff`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/views/comparison.hpp"
#include "trace2speedscope/views/top_rows.hpp"
#include "trace2speedscope/writers/report_style.hpp"

namespace t2s {

enum class TopSubject : std::uint8_t { function, line, file, module, thread, process, caller };

struct TopReport {
  About about;
  Metric metric;
  Weight total = 0;
  TopSubject subject = TopSubject::function;
  std::vector<TopRow> rows;
};

void write_top(const TopReport& report, const ReportStyle& style, Output& out);

struct DiffReport {
  const Comparison& comparison;
  About old_about;
  About new_about;
  std::vector<FunctionChange> rows;
  // The thresholds that were passed. Markdown is read where the warnings are not, so it repeats them.
  std::vector<std::string> faults;
  bool has_thresholds = false;
};

void write_diff(const DiffReport& report, const ReportStyle& style, Output& out);

}  // namespace t2s
