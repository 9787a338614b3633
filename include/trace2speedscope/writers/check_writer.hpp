// The result of `check`, as text, Markdown and JSON. html.hpp has its page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/analysis/check.hpp"
#include "trace2speedscope/writers/report_style.hpp"
#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

struct CheckReport {
  Check check;
  About old_about;
  About new_about;
  // What was compared, where that is not plain from the metric's name.
  std::vector<std::string> remarks;
  // A result is read where standard error is not, so it repeats these.
  std::vector<std::string> warnings;
  // Zero asks for all rows, noise included.
  std::optional<std::size_t> rows;
};

void write_check(const CheckReport& report, const ReportStyle& style, Output& out);

}  // namespace t2s
