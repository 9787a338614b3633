#include <cstdint>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"

namespace t2s::test {

TEST_CASE("V8's profiles and trace events weigh what they weigh in speedscope", "[corpus]") {
  // The figures are those of tests/browser/speedscope_import.js, with speedscope 1.25.0.
  struct Expected {
    std::string file;
    std::int64_t total;
    std::string function;
    std::int64_t self;
  };
  const std::vector<Expected> files{
      {"chrome-trace/chrome-tracing.json.gz", 18838000, "SequenceManager::DoIdleWork", 17599000},
      {"chrome-trace/chrome69.json.gz", 43568000, "gamma", 20018000},
      {"chrome-trace/chrome70-worker.json.gz", 278387000, "banana", 18755000},
      {"chrome-trace/simple-hermes.json", 14000, "beta", 12000},
      {"chrome-trace/test.chrome-unchunked.json.gz", 255785000, "dispatchEvent", 122065000},
      {"cpuprofile/chrome65-simple.cpuprofile", 34345000, "d", 33285000},
      {"cpuprofile/chrome65-sucrase.cpuprofile.gz", 22002043000, "Object.keys.forEach", 3353811000},
      {"cpuprofile/hello.cjs-20231120T211435.cpuprofile", 168071000, "compileForInternalLoader", 46065000},
      {"cpuprofile/node10-example.cpuprofile", 44777000, "d", 33202000},
      {"heapprofile/chrome69.heapprofile.gz", 10030888, "s_$e", 426672},
      {"heapprofile/node10.heapprofile", 525704, "pmessageHandler", 164072},
  };
  for (const Expected& expected : files) {
    const auto path = corpus_path("other-profilers/public/" + expected.file);
    if (!path) return;
    CAPTURE(expected.file);
    const Loaded loaded = load_file(*path);
    Stacks self = self_of(loaded.stacks());
    // speedscope draws no frame for these two.
    self.erase("[idle]");
    self.erase("[no stack]");
    CHECK(total_of(self) == expected.total);
    CHECK(self[expected.function] == expected.self);
    CHECK_FALSE(loaded.damaged());
  }
}

}  // namespace t2s::test
