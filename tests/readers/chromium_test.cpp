// Trace events: slices, DevTools recordings, and our own output.
#include <algorithm>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/json_builders.hpp"
#include "support/random_traces.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

Stacks stacks_of_events(const std::vector<std::string>& events) { return load_bytes(event_array(events)).stacks(); }

// By the names that a viewer shows.
Stacks shown_stacks(const std::string& bytes, const Options& options = {}) {
  return all_stacks(parse_speedscope(convert_bytes(bytes, options)));
}

}  // namespace

TEST_CASE("slices are wall time, as an array that may be left open or in an object", "[profilers]") {
  const Stacks expected{{"a", 60'000}, {"a;b", 25'500}, {"a;b;c", 4500}, {"d", 7000}};
  const std::string array = slices_specimen();
  const std::string open = array.substr(0, array.size() - 1);
  for (const std::string& json :
       {array, open, open + ",\n", open + ",]\n", open + ",{}]", formatted(R"({{"traceEvents":{}}})", array)}) {
    CAPTURE(json);
    const Loaded loaded = load_bytes(json);
    CHECK(loaded.stacks() == expected);
    CHECK(loaded.source.metrics.at(0).role == MetricRole::wall);
    CHECK(loaded.messages().empty());
  }
  CHECK(load_bytes(open + R"(,{"ph":)").damaged());
  CHECK(load_bytes(formatted("{},]{}", open, array)).damaged());
  CHECK(load_bytes(formatted(R"({{"traceEvents":{})", open)).damaged());
}

TEST_CASE("the order of slices in the file does not matter", "[profilers]") {
  std::vector<std::string> events{trace_event('B', "a", "0"), trace_event('E', "a", "5"), trace_event('B', "b", "5"),
                                  trace_event('E', "b", "9"), complete_event("c", 5, 1)};
  std::sort(events.begin(), events.end());
  do {
    CAPTURE(events);
    REQUIRE(stacks_of_events(events) == Stacks{{"a", 5000}, {"b", 3000}, {"b;c", 1000}});
  } while (std::next_permutation(events.begin(), events.end()));
}

TEST_CASE("slices that overlap or lack an edge count each instant once", "[profilers]") {
  const Loaded loaded = load_bytes(
      event_array({trace_event('E', "before", "0"), trace_event('B', "open", "0"), complete_event("a", 10, 20),
                   complete_event("b", 20, 30), trace_event('X', "endless", "5"), trace_event('X', "timeless", "null"),
                   trace_event('b', "async", "1")}));
  CHECK(loaded.stacks() == Stacks{{"open", 10'000}, {"open;a", 10'000}, {"open;a;b", 10'000}, {"open;b", 20'000}});
  CHECK_THAT(loaded.messages(), has("1 slice without an end") && has("end of 1 slice") &&
                                    has("1 slice without a length") && has("1 slice that outlasted") &&
                                    has("1 async slice") && has("no valid \"ts\""));
  std::vector<std::string> staggered;
  staggered.reserve(3000);
  for (int start = 0; start < 3000; ++start) staggered.push_back(complete_event("a", start, 5000));
  CHECK_THAT(load_error(event_array(staggered)), has("too many slices of one thread overlap"));
  CHECK_THAT(load_error(event_array({trace_event('b', "async", "1")})),
             has("async slices, instants and counters have none"));
}

TEST_CASE("clang's sums are left out, and its inner slices come first", "[profilers]") {
  CHECK(stacks_of_events({trace_event('X', "Source", "5", R"(,"dur":10,"args":{"detail":"a.h"})"),
                          complete_event("Frontend", 5, 10), complete_event("ExecuteCompiler", 0, 20),
                          trace_event('X', "Total Source", "0", R"(,"dur":10,"args":{"count":1,"avg ms":0})", 2)}) ==
        Stacks{{"ExecuteCompiler", 10'000}, {"ExecuteCompiler;Frontend;Source(a.h)", 10'000}});
  CHECK(stacks_of_events({complete_event("Total price", 0, 5), complete_event("add", 0, 5)}) ==
        Stacks{{"Total price;add", 5000}});
}

TEST_CASE("a name in the place of an id is the name of its process or thread", "[profilers]") {
  const Loaded loaded = load_bytes(R"([{"ph":"X","name":"a","ts":0,"dur":1,"pid":"GPU","tid":"stream 7"},
                                       {"ph":"X","name":"a","ts":0,"dur":1,"pid":"GPU","tid":"8"}])");
  CHECK(loaded.source.label_of(loaded.source.tracks.at(0)) == "GPU · stream 7");
  CHECK(loaded.source.label_of(loaded.source.tracks.at(1)) == "GPU · Thread (8)");
}

TEST_CASE("a DevTools recording has a profile for each thread, and its slices apart", "[profilers]") {
  const Loaded loaded = load_bytes(devtools_specimen());
  CHECK(loaded.stacks() == Stacks{{"onclick", 30'000}, {"onclick;paint", 40'000}, {"onmessage", 7000}});
  CHECK(loaded.source.label_of(loaded.source.tracks.at(1)) == "Renderer (1) · Worker (2)");
  CHECK(loaded.source.tracks.at(1).runs.at(0).start == 50'000);
  CHECK(loaded.source.about.date == "2026-03-01T10:00:00Z");
  CHECK(load_bytes(devtools_specimen(), with_metric("slices")).stacks() == Stacks{{"RunTask", 90'000}});
  Sandbox sandbox;
  sandbox.write("t", devtools_specimen());
  CHECK_THAT(sandbox.succeed("t2s top t --by line"), has("a.js:21  (paint)"));

  const std::string data = formatted(R"(,"args":{{"data":{{"cpuProfile":{}}}}})", cpu_profile_specimen());
  CHECK(stacks_of_events({trace_event('I', "CpuProfile", "9000", data)}) ==
        load_bytes(cpu_profile_specimen()).stacks());
}

TEST_CASE("the samples of Hermes are read", "[profilers]") {
  const Loaded loaded = load_bytes(hermes_specimen());
  CHECK(self_of(loaded.stacks()) == Stacks{{"render", 27'000}, {"[GC]", 5000}});
}

TEST_CASE("our own trace events come back with the stacks and weights that went out", "[profilers]") {
  const auto check = [](const std::string& bytes, Options options) {
    const Stacks expected = shown_stacks(bytes, options);
    const Metric metric = load_bytes(bytes, options).source.metrics.at(0);
    options.format = "chromium";
    const std::string events = convert_bytes(bytes, options);
    CAPTURE(events.substr(0, 2000));
    CHECK(shown_stacks(events) == expected);
    const Loaded back = load_bytes(events);
    CHECK(back.source.metrics.at(0).format_with_name(back.view().total_weight()) ==
          metric.format_with_name(total_of(expected)));
    CHECK(back.messages().empty());
  };
  check("a;x 1\nb;x 1\nc;x 1\nc;y;x 2\nx 1\n", {});
  check(heap_profile_specimen(), {});
  check(nettrace_specimen(), {});
  check(nettrace_specimen(), with_metric("alloc"));
  for (unsigned seed = 0; seed < 20; ++seed) {
    Options options;
    options.all_threads = seed % 4 == 0;
    check(RandomTraces(seed).any_trace(), options);
  }

  // This one has collections on tracks of their own.
  Sandbox sandbox;
  const std::string trace = project_path("tests/data/allocations.nettrace.gz");
  sandbox.succeed(
      formatted("t2s '{0}' -o t.chromium.json && t2s '{0}' -o direct.json && t2s t.chromium.json -o back.json", trace));
  CHECK_THAT(sandbox.read("t.chromium.json"), has(R"("ph":"b")"));
  CHECK(all_stacks(parse_speedscope(sandbox.read("back.json"))) ==
        all_stacks(parse_speedscope(sandbox.read("direct.json"))));
  CHECK_THAT(sandbox.succeed("echo 'a;b 1.25' | t2s - --format chromium -o - | t2s top -"), has("Total: 1.25 "));
}

TEST_CASE("the headers that clang writes as async events are slices of their thread", "[profilers]") {
  const Loaded loaded = load_bytes(R"({"traceEvents":[
{"pid":1,"tid":1,"ts":20,"cat":"Source","ph":"b","id":0,"name":"Source","args":{"detail":"new"}},
{"pid":1,"tid":1,"ts":30,"cat":"Source","ph":"e","id":0,"name":"Source"},
{"pid":1,"tid":1,"ts":10,"cat":"Source","ph":"b","id":0,"name":"Source","args":{"detail":"vector"}},
{"pid":1,"tid":1,"ts":90,"cat":"Source","ph":"e","id":0,"name":"Source"},
{"pid":1,"tid":1,"ph":"X","ts":0,"dur":100,"name":"Frontend"}]})");
  CHECK(loaded.stacks() == Stacks{{"Frontend", 20'000},
                                  {"Frontend;Source(vector)", 70'000},
                                  {"Frontend;Source(vector);Source(new)", 10'000}});
  CHECK(loaded.messages().empty());
}

}  // namespace t2s::test
