// Speedscope files of other tools.
#include <string>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

std::string speedscope_file(std::string_view exporter, std::string_view frames, std::string_view profiles) {
  return formatted(R"({{"exporter":"{}","shared":{{"frames":[{}]}},"profiles":[{}]}})", exporter, frames, profiles);
}

std::string sampled_profile(std::string_view name, std::string_view unit, std::string_view samples,
                            std::string_view weights) {
  return formatted(R"({{"type":"sampled","name":"{}","unit":"{}","samples":[{}],"weights":[{}]}})", name, unit, samples,
                   weights);
}

Stacks as_folded_stacks(const std::string& bytes) {
  Options options;
  options.format = "folded";
  return parse_folded(convert_bytes(bytes, options));
}

}  // namespace

TEST_CASE("a close that comes late takes its frame out from under the later ones", "[imports]") {
  const Loaded loaded = load_bytes(
      speedscope_file("x", R"({"name":"Run"},{"name":"Read"},{"name":"Parse"},{"name":"Write"})",
                      R"({"unit":"milliseconds","events":[{"type":"O","frame":0,"at":0},{"type":"O","frame":1,"at":0},
      {"type":"O","frame":2,"at":10},{"type":"C","frame":1,"at":10.0000001},{"type":"C","frame":2,"at":30},
      {"type":"C","frame":2,"at":30},{"type":"O","frame":3,"at":30},{"type":"C","frame":3,"at":100},
      {"type":"C","frame":0,"at":100}]})"));
  CHECK(loaded.stacks() == Stacks{{"Run;Read", 10 * ms}, {"Run;Parse", 20 * ms}, {"Run;Write", 70 * ms}});
  CHECK_THAT(loaded.messages(), has("2 faulty values"));
}

TEST_CASE("two profiles of one thread are two metrics", "[imports]") {
  const std::string json = speedscope_file(
      "Austin2Speedscope", R"({"name":"f"})",
      join({sampled_profile("CPU time profile for 41:41", "microseconds", "[0]", "100"),
            sampled_profile("Wall time profile for 41:41", "microseconds", "[0]", "400"),
            sampled_profile("Wall time profile for 41:42", "microseconds", "[0]", "50"),
            sampled_profile("Memory allocation profile for 41:41", "bytes", "[0]", "4096"),
            sampled_profile("Memory deallocation profile for 41:41", "bytes", "[0]", "1024"),
            sampled_profile("out.1 -- Ir", "none", "[0]", "7"), sampled_profile("out.1 -- Dr", "none", "[0]", "3")},
           ","));
  CHECK(load_bytes(json).stacks() == Stacks{{"f", 100'000}});
  CHECK(load_bytes(json).source.metrics.front().role == MetricRole::cpu);
  for (const auto& [metric, weight] :
       Stacks{{"wall", 450'000}, {"alloc", 4096}, {"dealloc", 1024}, {"Ir", 7}, {"Dr", 3}})
    CHECK(load_bytes(json, with_metric(metric)).stacks() == Stacks{{"f", weight}});

  const std::string two_threads = speedscope_file(
      "x", R"({"name":"f"})",
      sampled_profile("cpu-worker", "seconds", "[0]", "1") + "," + sampled_profile("wallet", "seconds", "[0]", "2"));
  CHECK(load_bytes(two_threads, with_metric("time")).stacks() == Stacks{{"f", 3000 * ms}});
}

TEST_CASE("functions of one name stay apart by their line, unless that is the current line", "[imports]") {
  const std::string frames = R"({"name":"main","file":"a.py","line":1},{"name":"run","file":"a.py","line":3,"col":4},
    {"name":"run","file":"a.py","line":7},{"name":"[self]","file":null,"line":null})";
  const std::string profile = sampled_profile("t", "none", "[0,1],[0,1,3],[0,2]", "10,20,60");
  const std::string defined = speedscope_file("pyinstrument", frames, profile);
  CHECK(as_folded_stacks(defined) == Stacks{{"main;run (a.py:3)", 30}, {"main;run (a.py:7)", 60}});
  CHECK(load_bytes(defined).stacks() == Stacks{{"a.py!main;a.py!run", 90}});

  const std::string current = speedscope_file("py-spy@0.4.0", frames, profile);
  CHECK(as_folded_stacks(current) == Stacks{{"main;run", 90}});
  CHECK_FALSE(load_bytes(current).source.frames.has_lines());
  Options by_line;
  by_line.report.subject = TopSubject::line;
  const Loaded lines = load_bytes(current, by_line);
  const Frame last = lines.source.frames[lines.source.stacks[lines.view().stack_totals().back().stack].frame];
  CHECK(formatted("{} {}:{} {}", last.name, last.file_of_line(), last.line, last.first_line) == "run a.py:7 0");
}

TEST_CASE("PerfView's processes stay apart, and its CPU stacks are CPU time", "[imports]") {
  const std::string frames = R"x({"name":"Process64 paint (100) Args: /fast"},{"name":"Process32 shell (200)"},
    {"name":"Thread (7) CPU=30ms"},{"name":"ntdll!Run"})x";
  const std::string profiles = sampled_profile("Thread (7) CPU=30ms", "milliseconds", "[0,2,3]", "30") + "," +
                               sampled_profile("Thread (8) CPU=10ms", "milliseconds", "[1,2,3]", "10");
  const auto written = parse_speedscope(convert_bytes(speedscope_file("TraceEvent@3.1", frames, profiles)));
  REQUIRE(written.size() == 2);
  CHECK(written[0].name == "paint (100) · Thread (7) · 30.0 ms cpu");
  CHECK(written[1].name == "shell (200) · Thread (8) · 10.0 ms cpu");
  CHECK(all_stacks(written) == Stacks{{"Run", 40 * ms}});
  const std::string thread_time = speedscope_file("TraceEvent@3.1", frames + R"(,{"name":"BLOCKED_TIME"})", profiles);
  CHECK(load_bytes(thread_time).source.metrics.front().role == MetricRole::wall);
}

TEST_CASE("a file whose samples are all faulty is not called empty", "[imports]") {
  const auto error_with = [](std::string_view weight) {
    return load_error(speedscope_file("other", R"({"name":"a"})", sampled_profile("p", "none", "[0]", weight)));
  };
  CHECK_THAT(error_with("NaN"), has("The file is faulty"));
  CHECK_THAT(error_with(R"("5")"), has("The file is faulty"));
  CHECK_THAT(error_with("0"), has("no weight"));
}

TEST_CASE("TraceEvent's wrappers go even where the file does not name it", "[imports]") {
  const std::string written = convert_bytes(
      speedscope_file("speedscope@1.3.2",
                      R"x({"name":"Process64 calc (9) Args: --token=SECRET"},{"name":"Threads"},{"name":"Thread (5)"},
      {"name":"calc!Main()"},{"name":"CPU_TIME"})x",
                      sampled_profile("Thread (5)", "milliseconds", "[0,1,2,3,4]", "9")));
  CHECK(all_stacks(parse_speedscope(written)) == Stacks{{"Main", 9 * ms}});
  CHECK_THAT(written, has("calc (9)") && !has("SECRET"));
}

}  // namespace t2s::test
