// Real files of Apple's tools, DTrace and PerfView, against inferno's folded stacks and against sums made here.
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// inferno keeps addresses, and the underscore that Rust's mangling puts before a bracket. Modules are left out, since
// it shortens some and omits others.
Stacks in_common_spelling(const Stacks& stacks, char after_module, Weight factor) {
  Stacks respelled;
  for (const auto& [stack, weight] : stacks) {
    std::vector<std::string> names;
    for (std::string_view name : split(stack, ';')) {
      if (name.starts_with("Thread_")) continue;
      if (name.find(after_module) != npos) take_until(name, after_module);
      names.push_back(name.starts_with("0x") ? "?" : replace_all(replace_all(name, "::_{", "::{"), "::_<", "::<"));
    }
    respelled[join(names, ";")] += weight * factor;
  }
  return respelled;
}

Stacks stacks_by_inferno(const std::string& path, Weight factor) {
  return in_common_spelling(parse_folded(read_unpacked(path)), '`', factor);
}

Stacks stacks_by_us(const std::string& path) {
  const Loaded loaded = load_file(path);
  CHECK(loaded.messages().empty());
  return in_common_spelling(loaded.stacks(), '!', 1);
}

std::string attribute_in(std::string_view line, const std::string& name) {
  line.remove_prefix(line.find(" " + name + "=\"") + name.size() + 3);
  return std::string(take_until(line, '"'));
}

}  // namespace

TEST_CASE("real stacks of DTrace and xctrace equal inferno's", "[corpus]") {
  const auto top = corpus_path("other-profilers/public");
  if (!top) return;
  CHECK(stacks_by_us(*top + "/dtrace/example-dtrace-stacks.txt.gz") ==
        stacks_by_inferno(*top + "/dtrace/example-dtrace-stacks.expected.folded.gz", 1));
  CHECK(stacks_by_us(*top + "/dtrace/rust-names.txt") ==
        stacks_by_inferno(*top + "/dtrace/rust-names.expected.folded", 1));
  CHECK(stacks_by_us(*top + "/xctrace/basic.xml.gz") == stacks_by_inferno(*top + "/xctrace/basic.expected.folded", ms));
}

TEST_CASE("a real report of sample equals inferno's stacks, and those that inferno drops", "[corpus]") {
  const auto top = corpus_path("other-profilers/public/macos-sample");
  if (!top) return;
  Stacks ours = stacks_by_us(*top + "/sample.txt");
  // The report has three threads of 825 samples.
  CHECK(total_of(ours) == ms * 3 * 825);
  std::erase_if(
      ours, [](const auto& entry) { return entry.first.ends_with(";__ulock_wait") || entry.first.ends_with(";read"); });
  Stacks expected = stacks_by_inferno(*top + "/sample.expected.folded", ms);
  // Where a function makes the same call from several places, inferno keeps only the last. The report has 7, 5 and 2
  // samples of this stack in one thread, and 4, 2 and 2 in another.
  for (auto& [stack, weight] : expected) {
    if (contains(stack, "::create_gitignore;")) weight += (7 + 5 + 4 + 2) * ms;
  }
  CHECK(ours == expected);
}

TEST_CASE("each frame of PerfView's real files has the sum of its samples", "[corpus]") {
  for (const std::string name : {"ls.strace.perfview.xml", "perf.strace.perfview.xml.gz"}) {
    const auto path = corpus_path("other-profilers/public/perfview-xml/" + name);
    if (!path) return;
    std::map<std::string, std::string> frames;
    std::map<std::string, std::string> leaves;
    Stacks expected;
    const std::string text = read_unpacked(*path);
    for (std::string_view line : split(text, '\n')) {
      if (contains(line, "<Stack ")) leaves[attribute_in(line, "ID")] = frames.at(attribute_in(line, "FrameID"));
      if (contains(line, "<Sample ")) {
        const double metric = contains(line, " Metric=") ? std::stod(attribute_in(line, "Metric")) : 1;
        expected[leaves.at(attribute_in(line, "StackID"))] += std::llround(metric * 1000);
      }
      if (!contains(line, "<Frame ")) continue;
      std::string& frame = frames[attribute_in(line, "ID")];
      take_until(line, '>');
      frame =
          replace_all(replace_all(replace_all(trim(take_until(line, '<')), "&lt;", "<"), "&gt;", ">"), "&amp;", "&");
    }
    const Loaded loaded = load_file(*path);
    REQUIRE(loaded.source.metrics.at(0).decimals == 3);
    CHECK(self_of(loaded.stacks()) == expected);
  }
}

}  // namespace t2s::test
