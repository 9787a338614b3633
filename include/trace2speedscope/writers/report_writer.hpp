// The output of `report`: a screen of text, Markdown or JSON, all from the same data.
#pragma once

#include <optional>
#include <string>

#include "trace2speedscope/analysis/report.hpp"
#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/writers/report_style.hpp"

namespace t2s {

struct ReportLayout {
  ReportStyle style;
  // Of each table; 0 is all. Without it there are as many as fit on a screen, and all in JSON.
  std::optional<std::size_t> rows;
  // What `top` needs to read the same samples, quoted for a shell.
  std::string top_arguments;
};

void write_report(const Report& report, const ReportLayout& layout, Output& out);

}  // namespace t2s
