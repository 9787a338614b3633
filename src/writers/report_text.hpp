// The parts of a report that its text, its Markdown and the page share.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/analysis/report.hpp"

namespace t2s {

// The figures of the runtime's events, whether or not they made a finding.
std::string describe_runtime(const Report& report);

struct RequestTable {
  std::vector<std::string> headings;  // the last is that of the name
  // Each has one cell more than there are headings, which counts the unfinished.
  std::vector<std::vector<std::string>> rows;
};

RequestTable request_table(const std::vector<RequestSummary>& requests, std::size_t most_rows);

}  // namespace t2s
