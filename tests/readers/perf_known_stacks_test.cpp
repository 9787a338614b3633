// A call chain that repeats in a later chunk of the text is not parsed again, and has to give the same result.
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

constexpr int repeats = 12'000;

// Several chunks of text, in which a sample of process 1 and one of process 2 take turns.
std::string repeated_samples(std::string_view first, std::string_view second) {
  std::string text;
  for (int round = 0; round < repeats; ++round)
    text += formatted("a 1/1 {0}.1: 1 cycles:\n{1}\nb 2/2 {0}.2: 1 cycles:\n{2}\n", round, first, second);
  return text;
}

}  // namespace

TEST_CASE("repeated chains keep their stacks and their line numbers", "[perf]") {
  const std::string text = repeated_samples("\t1 leaf (/app)\n\t2 main (/app)\n", "\t2 main (/app)\n") + "stray\n";
  for (const unsigned jobs : {1U, 3U}) {
    for (const std::string& saved : {text, replace_all(text, "\n", "\r\n")}) {
      Options options;
      options.jobs = jobs;
      const Loaded loaded = load_bytes(saved, options);
      CHECK(loaded.stacks() == Stacks{{"app!main;app!leaf", repeats}, {"app!main", repeats}});
      CHECK_THAT(loaded.messages(), has(formatted("line {}", 7 * repeats + 1)));
    }
  }
}

TEST_CASE("what is counted for a chain is counted each time", "[perf]") {
  std::string deepest;
  for (int depth = 0; depth < 127; ++depth) deepest += "\t1 f (/a)\n";
  const Loaded loaded = load_bytes(repeated_samples(deepest, "\t1 leaf (/app)\nstray\n\t2 main (/app)\n"));
  CHECK_THAT(loaded.messages(), has("12,000 samples reached") && has("12,000 lines"));
}

TEST_CASE("one chain has other names in another process's map", "[perf]") {
  Sandbox box;
  box.write("perf-1.map", "1000 100 first\n");
  box.write("perf-2.map", "1000 100 second\n");
  const std::string chain = "\t1010 [unknown] ([unknown])\n";
  const Stacks self = self_of(load_file(box.write("perf.txt", repeated_samples(chain, chain))).stacks());
  REQUIRE(self.size() == 2);
  CHECK_THAT(self.begin()->first, has("first"));
  CHECK(self.begin()->second == repeats);
}

TEST_CASE("a map may have the line ends of Windows, and one with carriage returns alone is refused", "[perf]") {
  Sandbox box;
  const std::string trace = box.write("perf.txt", "app 1/1 1.0: 1 cycles:\n\t1010 [unknown] ([unknown])\n\n");
  box.write("perf-1.map", "1000 100 first\r\n2000 100 second\r\n");
  CHECK_THAT(load_file(trace).stacks().begin()->first, has("first") && !has("second"));
  box.write("perf-1.map", "1000 100 first\r2000 100 second\r");
  const Loaded loaded = load_file(trace);
  CHECK_THAT(loaded.stacks().begin()->first, !has("first"));
  CHECK_THAT(loaded.messages(), has("perf-1.map") && has("carriage return alone"));
}

}  // namespace t2s::test
