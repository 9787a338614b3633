// Fuzz targets for the stacks of PerfView, Apple's tools, DTrace, bpftrace and bcc.
#include "support/in_memory.hpp"
#include "support/stack_reports.hpp"
#include "targets.hpp"

namespace t2s::test {
namespace {

// Source lines are read only for a command that needs them.
void read_with_lines(std::string format, std::string_view bytes) {
  Options by_line;
  by_line.input_format = std::move(format);
  by_line.report.subject = TopSubject::line;
  load_bytes(std::string(bytes), by_line);
}

}  // namespace

std::vector<FuzzTarget> stack_reports_fuzz_targets() {
  return {
      {"xctrace", [](std::string_view bytes) { read_with_lines("xctrace", bytes); },
       [] { return std::vector{xctrace_specimen()}; }},
      {"sample", [](std::string_view bytes) { read_with_lines("sample", bytes); },
       [] { return std::vector{macos_sample_specimen()}; }},
      {"dtrace", [](std::string_view bytes) { read_as("dtrace", bytes); },
       [] { return std::vector{dtrace_specimen()}; }},
      {"bpftrace", [](std::string_view bytes) { read_as("bpftrace", bytes); },
       [] { return std::vector{bpftrace_specimen()}; }},
      {"bcc", [](std::string_view bytes) { read_as("bcc", bytes); }, [] { return std::vector{bcc_specimen()}; }},
      {"perfview-xml", [](std::string_view bytes) { read_as("perfview", bytes); },
       [] {
         return std::vector{perfview_specimen(), perfview_text_stacks_specimen()};
       }},
      {"perfview-json", [](std::string_view bytes) { read_as("perfview", bytes); },
       [] { return std::vector{perfview_json_specimen()}; }},
  };
}

}  // namespace t2s::test
