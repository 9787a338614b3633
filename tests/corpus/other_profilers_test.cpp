#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

TEST_CASE("every file of another profiler is read as its format, or refused under its true name", "[corpus]") {
  const auto top = corpus_path("other-profilers/public");
  if (!top) return;
  struct Kind {
    std::string part_of_path;
    std::string format;  // empty for a file that is refused
    std::string refusal{};
  };
  // The first that fits decides.
  const std::vector<Kind> kinds{
      {".expected.folded", "folded"},
      {"expected_collapsed", "", "counts in brackets"},
      {"chrome-trace/", "chromium"},
      {"cpuprofile/", "v8"},
      {"heapprofile/", "v8"},
      {"dtrace/", "dtrace"},
      {"jfr/", "jfr"},
      {"macos-sample/", "sample"},
      {"perfview-xml/", "perfview"},
      {"pprof/", "pprof"},
      {"xctrace/", "xctrace"},
      {"firefox/", "", "Firefox Profiler"},
      {"instruments-deep-copy/", "", "Instruments"},
      {"CallTreeSummary", "", "Visual Studio"},
      {"stackprof", "", "stackprof"},
      {"vtune", "", "VTune"},
      {"pprof-legacy/", "", "gperftools"},
  };
  Sandbox box;
  std::set<std::string> kinds_met;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*top)) {
    const std::string name = entry.path().lexically_relative(*top).generic_string();
    if (!entry.is_regular_file() || !contains(name, "/")) continue;
    CAPTURE(name);
    const auto kind =
        std::find_if(kinds.begin(), kinds.end(), [&](const Kind& one) { return contains(name, one.part_of_path); });
    REQUIRE(kind != kinds.end());
    kinds_met.insert(kind->part_of_path);
    const std::string bytes = read_unpacked(entry.path().string());
    if (kind->format.empty()) {
      CHECK_THAT(load_error(bytes), has(kind->refusal));
      continue;
    }
    box.write("trace", bytes);
    // One file lacks some of the nodes that its samples name.
    const Ran ran = box.run(contains(name, "chrome141") ? "t2s info trace" : "t2s info --strict trace");
    CHECK_THAT(ran.out + ran.err, has("Format:   " + kind->format + "\n") && has("Total"));
    if (kind->format == "folded") CHECK(total_of(load_bytes(bytes).stacks()) == total_of(parse_folded(bytes)));
  }
  CHECK(kinds_met.size() == kinds.size());
}

// The figures are those of `go tool pprof -top -unit=ns`: the total, and the function with the most self weight.
TEST_CASE("real pprof profiles have the weights that pprof shows", "[corpus]") {
  struct Expected {
    std::string file;
    Weight total;
    std::string function;
    Weight self;
  };
  const std::vector<Expected> profiles{
      {"go-mutex.prof", 13'570'832, "sync.(*Mutex).Unlock", 13'570'832},
      {"go-sample.cpu", 1'760'000'000, "runtime.mapiternext", 1'280'000'000},
      {"go-simple.prof", 1'500'000'000, "main.alpha", 480'000'000},
      {"large.cpu", 240'290'000'000, "time.Now", 205'170'000'000},
      {"parca-fgprof.pb.gz", 2'104'393'918'350, "runtime.gopark", 2'036'929'272'560},
  };
  for (const Expected& expected : profiles) {
    const auto path = corpus_path("other-profilers/public/pprof/" + expected.file);
    if (!path) return;
    CAPTURE(expected.file);
    const Loaded loaded = load_file(*path);
    Weight self = 0;
    for (const Run& run : loaded.view().stack_totals()) {
      if (loaded.source.frames[loaded.source.stacks[run.stack].frame].name == expected.function) self += run.weight;
    }
    CHECK(loaded.view().total_weight() == expected.total);
    CHECK(self == expected.self);
    CHECK(loaded.messages().empty());
  }
}

}  // namespace t2s::test
