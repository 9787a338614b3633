// V8's .cpuprofile and .heapprofile.
#include <map>
#include <string>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/json_builders.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s::test {
namespace {

Stacks weighty_stacks(const std::string& bytes) {
  Stacks stacks = load_bytes(bytes).stacks();
  std::erase_if(stacks, [](const auto& entry) { return entry.second == 0; });
  return stacks;
}

}  // namespace

TEST_CASE("a sample of V8 lasts until the next, and a collection stands on the code before it", "[profilers]") {
  const Loaded loaded = load_bytes(cpu_profile_specimen());
  CHECK(loaded.stacks() == Stacks{{"(program)", 10'000},
                                  {"main", 20'000},
                                  {"main;work", 90'000},
                                  {"main;work;[GC]", 40'000},
                                  {"[idle]", 50'000},
                                  {"[GC]", 60'000}});
  CHECK(loaded.view().total_samples() == 9);
  CHECK(loaded.source.tracks.at(0).runs.at(2) == Run{30'000, 60'000, 60'000, loaded.source.tracks[0].runs[2].stack, 2});
  CHECK(loaded.messages().empty());

  Sandbox sandbox;
  sandbox.write("p", cpu_profile_specimen());
  CHECK(total_of(parse_folded(sandbox.succeed("t2s p --no-waits --format folded -o -"))) == 220'000);
  CHECK(parse_folded(sandbox.succeed("t2s p --from 30us --to 60us --format folded -o -")) ==
        Stacks{{"main;work", 30'000}});
  CHECK(sandbox.succeed("t2s p -o s.json && t2s top s.json") == sandbox.succeed("t2s top p"));
}

TEST_CASE("after a negative delta the clock stands until the samples catch up", "[profilers]") {
  // The samples are at 0, 100, 70, 130 and 200.
  CHECK(weighty_stacks(cpu_profile(usual_v8_nodes(), "2,3,6,2,2", "5,100,-30,60,70")) ==
        Stacks{{"main", 170'000}, {"(program)", 30'000}});
  // The late sample is inside a run, which ends at 70 whether or not its samples are kept apart.
  const std::string inside = cpu_profile(usual_v8_nodes(), "3,3,2,2", "5,100,-30,60");
  Options by_line;
  by_line.report.subject = TopSubject::line;
  CHECK(weighty_stacks(inside) == Stacks{{"main;work", 70'000}, {"main", 60'000}});
  CHECK(load_bytes(inside, by_line).stacks() == weighty_stacks(inside));
}

TEST_CASE("the older CPU profile, one with only hits, and a heap profile are read", "[profilers]") {
  CHECK(weighty_stacks(old_cpu_profile_specimen()) == Stacks{{"main", 20'000}, {"main;work", 70'000}});
  CHECK(weighty_stacks(replace_all(old_cpu_profile_specimen(), "timestamps", "other")) ==
        Stacks{{"main", 125 * ms}, {"main;work", 375 * ms}});
  CHECK(weighty_stacks(cpu_profile(usual_v8_nodes(), "", "")) == Stacks{{"main", 250'000}, {"main;work", 750'000}});
  CHECK(weighty_stacks(formatted(R"({{"profile":{}}})", cpu_profile_specimen())) ==
        weighty_stacks(cpu_profile_specimen()));
  const Loaded heap = load_bytes(heap_profile_specimen());
  CHECK(heap.stacks() == Stacks{{"main", 512}, {"main;work", 4096}});
  CHECK(heap.source.metrics.at(0).unit == Unit::bytes);
}

TEST_CASE("a function's samples are dealt out to its lines", "[profilers]") {
  Options by_line;
  by_line.report.subject = TopSubject::line;
  const Loaded loaded = load_bytes(cpu_profile_specimen(), by_line);
  std::map<std::uint32_t, Weight> lines;
  for (const Run& run : loaded.view().stack_totals())
    lines[loaded.source.frames[loaded.source.stacks[run.stack].frame].line] += run.weight;
  CHECK(lines == std::map<std::uint32_t, Weight>{{0, 180'000}, {11, 60'000}, {12, 30'000}});
  CHECK_FALSE(load_bytes(cpu_profile_specimen()).source.frames.has_lines());
}

TEST_CASE("a script's file says whose code it is, and its name does not", "[profilers]") {
  const auto with_frame = [](std::string_view url, const auto& check) {
    CAPTURE(url);
    const Loaded loaded = load_bytes(cpu_profile({v8_node(1, "malloc", "", url)}, "1,1", "1,1"));
    check(loaded.source.frames[loaded.source.stacks[loaded.source.tracks.at(0).runs.at(0).stack].frame]);
  };
  const std::map<std::string, Origin> origins{{"/app/a.js", Origin::application},
                                              {"bundle.js", Origin::application},
                                              {"file:///app/node_modules/x/a.js", Origin::package},
                                              {"node:fs", Origin::runtime},
                                              {"internal/timers.js", Origin::runtime},
                                              {"events.js", Origin::runtime},
                                              {"", Origin::runtime}};
  for (const auto& entry : origins)
    with_frame(entry.first, [&](const Frame& frame) { CHECK(origin_of(frame) == entry.second); });
  const Loaded collected =
      load_bytes(R"({"head":{"callFrame":{"functionName":"f","scriptId":"7","url":""},"selfSize":8}})");
  const StackId stack = collected.source.tracks.at(0).runs.at(0).stack;
  CHECK(origin_of(collected.source.frames[collected.source.stacks[stack].frame]) == Origin::application);
  with_frame("file:///C:/my%20app/a.js", [](const Frame& frame) {
    CHECK(frame.file == "C:/my app/a.js");
    CHECK(frame.first_line == 10);
    CHECK(frame.column == 5);
  });
}

TEST_CASE("a damaged tree of V8 loses no time", "[profilers]") {
  const Loaded loaded =
      load_bytes(cpu_profile({v8_node(1, "a", R"(,"children":[2])"), v8_node(2, "b", R"(,"children":[1])"),
                              v8_node(3, "c", R"(,"parent":77)")},
                             "1,3,9,1,1", "1,1,2,3"));
  CHECK(loaded.stacks() == Stacks{{"[truncated];b;a", 1000}, {"[truncated];c", 2000}, {"[no stack]", 3000}});
  CHECK_THAT(loaded.messages(), has("above 2 nodes") && has("[no stack] to 1 sample") && has("skipped 1 sample"));
  CHECK_THAT(load_error(cpu_profile(usual_v8_nodes(), "2,2", "1,null")), has("the time of sample 2"));
  CHECK_THAT(load_error(cpu_profile(usual_v8_nodes(), "2,2", "2e15,2e15")), has("over the limit of 2^61"));
  CHECK_THAT(load_bytes(replace_all(heap_profile_specimen(), "512", "-512")).messages(), has("skipped 1 node"));
  std::string deep = R"({"head":)";
  for (int depth = 0; depth < 1000; ++depth) deep += R"({"functionName":"f","children":[)";
  CHECK_THAT(load_error(deep), has("nested deeper than the limit of 1024"));
}

}  // namespace t2s::test
