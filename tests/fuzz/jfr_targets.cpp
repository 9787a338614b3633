// Fuzz targets for Java Flight Recorder files.
#include "support/in_memory.hpp"
#include "support/jfr_builder.hpp"
#include "targets.hpp"

namespace t2s::test {
namespace {

// Lines and events are read only for an output that needs them, as a Chromium trace needs the events.
void read_jfr_twice(std::string_view bytes) {
  read_as("jfr", bytes);
  Options by_line;
  by_line.input_format = "jfr";
  by_line.report.subject = TopSubject::line;
  load_bytes(std::string(bytes), by_line);
}

std::vector<std::string> jfr_seeds() {
  JfrChunk wall;
  wall.async_profiler("wall").event(
      "profiler.WallClockSample",
      {0, wall.thread("main", 1, 1), wall.stack({"- /lib/libc.so.6 ()L;"}), wall.word("STATE_SLEEPING"), 3});
  return {jfr_specimen().bytes(), jfr_specimen().bytes(false) + wall.bytes()};
}

}  // namespace

std::vector<FuzzTarget> jfr_fuzz_targets() { return {{"jfr", read_jfr_twice, jfr_seeds}}; }

}  // namespace t2s::test
