#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// The expected files rename generated classes and libraries, so a function is known by what follows its last dot.
std::string last_word_of_jfr_name(std::string_view name) {
  if (name.starts_with("/") || contains(name, "./")) return "?";
  return std::string(name.substr(name.rfind('.') + 1));
}

// Each line is "a.f:1;b.g:2 [count weight]", or has only a weight.
void add_expected_jfr_leaves(const std::string& text, Stacks& leaves) {
  for (std::string_view line : split(text, '\n')) {
    if (line.empty()) continue;
    const std::string_view weight = line.substr(line.find_last_of("[ ") + 1);
    line = line.substr(0, line.rfind(':'));
    leaves[last_word_of_jfr_name(line.substr(line.rfind(';') + 1))] +=
        parse_integer<Weight>(weight.substr(0, weight.size() - 1)).value_or(-1);
  }
}

// The reference leaves out the events that have no stack.
Stacks jfr_leaves(const StackSource& source) {
  Stacks leaves;
  for (const Run& run : MetricView(source).stack_totals()) {
    StackId stack = run.stack;
    while (stack != StackId::root && source.frames.marker_of(source.stacks[stack].frame) != Marker::none)
      stack = source.stacks[stack].parent;
    if (stack == StackId::root) continue;
    const Frame leaf = source.frames[source.stacks[stack].frame];
    leaves[leaf.has_name ? last_word_of_jfr_name(leaf.name) : "?"] += run.weight;
  }
  return leaves;
}

}  // namespace

TEST_CASE("real JFR files have the self weights of their expected files", "[corpus][jfr]") {
  const auto folder = corpus_path("other-profilers/public/jfr");
  if (!folder) return;
  struct Case {
    std::string recording;
    std::string metric;
    std::vector<std::string> parts;  // the numbers of the expected files that add up to the metric
    Weight divisor = 1;
    Weight factor = 1;
  };
  const std::string kafka = "cortex-dev-01__kafka-0__cpu_lock0_alloc0__0";
  const std::string fast = "FastSlow_2024_01_16_180855";
  // The reference takes every period for 10 ms, though Datadog's is 9 ms.
  const std::vector<Case> cases{{fast, "alloc", {"0"}},
                                {fast, "cpu", {"1"}},
                                {fast, "wall", {"2"}},
                                {kafka, "alloc", {"1", "2"}},
                                {kafka, "cpu", {"4"}},
                                {"dd-trace-java", "alloc", {"1", "2"}},
                                {"dd-trace-java", "cpu", {"3"}, 10, 9},
                                {"example", "alloc", {"0", "1"}},
                                {"example", "cpu", {"3"}},
                                {"nativemem", "malloc", {"0"}},
                                {"wall", "cpu", {"0"}},
                                {"wall", "wall", {"1"}}};
  for (const Case& one : cases) {
    CAPTURE(one.recording, one.metric);
    Stacks expected;
    for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
      for (const std::string& part : one.parts) {
        if (entry.path().filename().string().starts_with(join({one.recording, part, ""}, "_")))
          add_expected_jfr_leaves(read_unpacked(entry.path().string()), expected);
      }
    }
    REQUIRE_FALSE(expected.empty());
    for (auto& [name, weight] : expected) weight = weight / one.divisor * one.factor;
    const Loaded loaded = load_file(join({*folder, "/", one.recording, ".jfr.gz"}, ""), with_metric(one.metric));
    CHECK_FALSE(loaded.damaged());
    CHECK(jfr_leaves(loaded.source) == expected);
  }
}

}  // namespace t2s::test
