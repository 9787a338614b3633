// The JSON of `report`. docs/report.md lists its keys.
#pragma once

#include "report_json.hpp"
#include "trace2speedscope/writers/report_writer.hpp"

namespace t2s {

Json report_as_json(const Report& report, const ReportLayout& layout);

// The command that shows more of a finding.
std::string command_for(const Finding& finding, const ReportLayout& layout);

}  // namespace t2s
