// What we write in a format that we read comes back, for seeded traces with hostile names and under seeded options.
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/random_traces.hpp"

namespace t2s::test {
namespace {

Options random_options(RandomTraces& random) {
  Options options;
  Reshaping& reshaping = options.reshaping;
  options.all_threads = random.one_in(3);
  if (random.one_in(4)) options.thread_frames = random.one_in(2) ? ThreadFrames::root : ThreadFrames::leaf;
  if (random.one_in(3)) reshaping.names = NameStyle::full_names;
  if (random.one_in(3)) reshaping.grouping.presets = {random.one_in(2) ? Preset::my_code : Preset::modules};
  if (random.one_in(5)) reshaping.min_percent = random.one_in(2) ? 20 : 100;
  reshaping.invert = random.one_in(3);
  reshaping.collapse_recursion = random.one_in(4);
  reshaping.count_samples = random.one_in(5);
  if (random.one_in(8)) options.max_size = 1200;
  return options;
}

}  // namespace

TEST_CASE("folded stacks and speedscope files come back with their total, under any options", "[imports]") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomTraces random(seed);
    const std::string trace = random.any_trace();
    Options options = random_options(random);
    Options only_counting;
    only_counting.reshaping.count_samples = options.reshaping.count_samples;
    const Weight total = total_of(all_stacks(parse_speedscope(convert_bytes(trace, only_counting))));
    for (const char* format : {"folded", "speedscope"}) {
      options.format = format;
      const std::string written = convert_bytes(trace, options);
      CAPTURE(seed, written);
      REQUIRE(load_error(written).empty());
      const Loaded back = load_bytes(written);
      CHECK(back.view().total_weight() == total);
      CHECK_FALSE(back.damaged());
    }
  }
}

TEST_CASE("so does each hostile name, as a stack's only frame and as its root", "[imports]") {
  Options options;
  options.format = "folded";
  for (const std::string& name : hostile_names()) {
    for (const std::vector<std::string>& stack : {std::vector{name}, {name, "f"}, {"f", name}}) {
      const std::string written = convert_bytes(speedscope_of_one_stack(stack, 7), options);
      CAPTURE(written);
      REQUIRE(load_error(written).empty());
      CHECK(load_bytes(written).view().total_weight() == 7);
    }
  }
}

}  // namespace t2s::test
