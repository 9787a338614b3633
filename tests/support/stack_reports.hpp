// One small file of each tool that prints its stacks as XML or text. All are written by hand, after the tools' sources.
#pragma once

#include <string>

namespace t2s::test {

std::string xctrace_table(const std::string& rows, const std::string& schema = "time-profile");
std::string xctrace_specimen();
std::string macos_sample_specimen();

std::string dtrace_specimen();
std::string bpftrace_specimen();
std::string bcc_specimen();

// The same samples in PerfView's three forms.
std::string perfview_specimen();
std::string perfview_text_stacks_specimen();
std::string perfview_json_specimen();

}  // namespace t2s::test
