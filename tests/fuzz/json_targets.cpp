// Fuzz targets for the formats in JSON other than speedscope.
#include "support/in_memory.hpp"
#include "support/json_builders.hpp"
#include "targets.hpp"

namespace t2s::test {
namespace {

// Lines are read only for a command that needs them.
void read_with_and_without_lines(const char* format, std::string_view bytes) {
  read_as(format, bytes);
  Options by_line;
  by_line.input_format = format;
  by_line.report.subject = TopSubject::line;
  load_bytes(std::string(bytes), by_line);
}

std::vector<std::string> v8_seeds() {
  return {cpu_profile_specimen(), old_cpu_profile_specimen(), heap_profile_specimen()};
}

std::vector<std::string> chromium_seeds() {
  Options own;
  own.format = "chromium";
  return {devtools_specimen(), slices_specimen(), hermes_specimen(), convert_bytes(cpu_profile_specimen(), own)};
}

}  // namespace

std::vector<FuzzTarget> json_fuzz_targets() {
  return {{"v8", [](std::string_view bytes) { read_with_and_without_lines("v8", bytes); }, v8_seeds},
          {"chromium", [](std::string_view bytes) { read_with_and_without_lines("chromium", bytes); }, chromium_seeds}};
}

}  // namespace t2s::test
