#include "perf_data.hpp"

#include <stdexcept>

#include "readers/perf_data/jit_dump.hpp"
#include "support/perf_data_builder.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {

std::vector<std::string> perf_data_seeds() {
  const std::uint64_t fields = usual_perf_fields | perf_id | perf_read | perf_branches | perf_registers | perf_stack;
  const PerfEvent event{.fields = fields, .read_format = 1 | 4 | 8 | 16, .registers = 7U << 6};
  PerfDataBuilder unwound({event, event});
  unwound.text_feature(6, "x86_64").map({"//anon", 0x1000}).switched(10, 1, false);
  unwound.sample(
      {.time = 2, .counters = {5, 6}, .registers = {0x8000, 0x8000, 0x1010}, .stack = {0x8010, 0x1020, 0, 0}});
  return {perf_data_specimen().file(), perf_data_specimen().pipe(), perf_data_specimen().unfinished_file(),
          perf_data_specimen().compress(100, true).file(), unwound.switched(10, 5, true).file()};
}

void read_jit_dump(std::string_view bytes) {
  perf::JitDump dump;
  Content content = Content::of_bytes(std::string(bytes));
  dump.read(content.input());
  for (std::uint64_t time = 0; time < 40; ++time) {
    if (dump.find(0x1000 + 64 * time, time).find('\0') != std::string_view::npos)
      throw std::logic_error("a name runs past its end");
  }
}

std::vector<std::string> jit_dump_seeds() {
  return {build_jit_dump({{1, 0x1000, 200, "first"}, {2, 0x1040, 8, "second"}, {3, 0x1800, 8, ""}})};
}

}  // namespace t2s::test
