#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/elf_builder.hpp"
#include "support/in_memory.hpp"
#include "support/json_builders.hpp"
#include "support/pprof_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

PprofBuilder counting_profile(const std::vector<std::string>& functions) {
  PprofBuilder profile(PprofBuilder::Pairs{{"samples", "count"}});
  profile.functions(functions);
  return profile;
}

Stacks weights_by_thread(const Loaded& loaded) {
  Stacks weights;
  for (const Track& track : loaded.source.tracks) weights[loaded.source.label_of(track)] += track.weight();
  return weights;
}

}  // namespace

TEST_CASE("a pprof profile gives its stacks, counts, threads and date", "[profilers]") {
  const Loaded loaded = load_bytes(gzipped(pprof_specimen()));
  CHECK(loaded.stacks() == Stacks{{"app!main;app!work;app!step", 30 * ms}, {"app!main;app!work", 10 * ms}});
  CHECK(loaded.view().total_samples() == 4);
  CHECK(loaded.source.metrics.front().role == MetricRole::cpu);
  CHECK(weights_by_thread(loaded) == Stacks{{"", 10 * ms}, {"Process (10) · worker [route=/cart] (12)", 30 * ms}});
  CHECK(loaded.source.about.date == "2026-03-01T10:00:00Z");
  CHECK(loaded.source.about.span == 2000 * ms);
  CHECK(loaded.messages().empty());
  CHECK_FALSE(loaded.source.frames.has_lines());

  Sandbox box;
  box.write("a", pprof_specimen());
  CHECK_THAT(box.succeed("t2s top --by line a"), has("step.h:21") && has("work.c:12") && has("work.c:11"));
  CHECK(box.succeed("t2s a --thread route=/cart --format folded -o -") == "main;work;step 30000000\n");
}

TEST_CASE("each sample type is a metric in its unit, and the last is the default", "[profilers]") {
  PprofBuilder profile({{"objects", "count"}, {"space", "kilobytes"}, {"wall-time", "ms"}, {"space", "bytes"}});
  profile.functions({"f"}).sample({1}, {1, 2, 3, 4});
  CHECK(load_bytes(profile.bytes()).stacks() == Stacks{{"f", 4}});
  CHECK(load_bytes(profile.bytes(), with_metric("space")).stacks() == Stacks{{"f", 2048}});
  CHECK(load_bytes(profile.bytes(), with_metric("wall")).stacks() == Stacks{{"f", 3 * ms}});
  const Loaded by_default = load_bytes(profile.raw(number_field(14, profile.text("objects"))).bytes());
  CHECK(by_default.stacks() == Stacks{{"f", 1}});
  CHECK(by_default.source.sample_counts == SampleCounts::none);

  PprofBuilder freed({{"alloc_space", "bytes"}, {"alloc_objects", "count"}, {"inuse_space", "bytes"}});
  const Loaded nothing_in_use = load_bytes(freed.functions({"f"}).sample({1}, {64, 1, 0}).bytes());
  CHECK(nothing_in_use.stacks() == Stacks{{"f", 64}});
  CHECK_THAT(nothing_in_use.messages(), has("inuse_space, has no weight, so alloc_space"));
  CHECK_THAT(load_error(counting_profile({"f"}).bytes()), has("has no samples"));
}

TEST_CASE("the negative values of a difference are kept apart", "[profilers]") {
  const std::string bytes = counting_profile({"grew", "shrank"}).sample({1}, {5}).sample({2}, {-3}).bytes();
  CHECK(load_bytes(bytes).stacks() == Stacks{{"grew", 5}});
  CHECK_THAT(load_bytes(bytes).messages(), has("--metric samples-negative"));
  CHECK(load_bytes(bytes, with_metric("samples-negative")).stacks() == Stacks{{"shrank", 3}});
}

TEST_CASE("ids may be zero or sparse, and fields may come in any order", "[profilers]") {
  PprofBuilder profile = counting_profile({});
  profile.function(0, "_ZN3app4workEi")
      .function(UINT64_MAX, "main")
      .location(0, {{0}})
      .location(1 << 30, {{UINT64_MAX}});
  profile.location(1, {}).sample({0, 1 << 30}, {2}).sample({1}, {3}).sample({}, {4}).raw(bytes_field(99, "later"));
  const Loaded loaded = load_bytes(profile.bytes());
  CHECK(loaded.stacks() == Stacks{{"main;app::work", 2}, {"?!?", 3}, {"[no stack]", 4}});
  CHECK(loaded.messages().empty());

  const std::string whole = pprof_specimen();
  const std::size_t strings = whole.find(bytes_field(6, "") + bytes_field(6, "samples"));
  CHECK(load_bytes(whole.substr(strings) + whole.substr(0, strings)).stacks() == load_bytes(whole).stacks());
}

TEST_CASE("drop_frames ends a stack, unless keep_frames objects or nothing would be left", "[profilers]") {
  PprofBuilder profile = counting_profile({"main", "new_a(int)", "inner", "new_kept"});
  profile.location(5, {{3}, {2}, {4}}).raw(number_field(7, profile.text("new_.*")));
  profile.raw(number_field(8, profile.text(".*kept")));
  profile.sample({3, 2, 1}, {1}).sample({3, 4, 1}, {2}).sample({2, 3, 2}, {4}).sample({3, 5, 1}, {8});
  CHECK(load_bytes(profile.bytes()).stacks() ==
        Stacks{{"main", 1}, {"main;new_kept;inner", 2}, {"new_a(int);inner", 4}, {"main;new_kept", 8}});
  CHECK_THAT(load_bytes(profile.raw(number_field(7, profile.text("("))).bytes()).messages(), has("no regular"));
}

TEST_CASE("labels tell threads apart, unless nearly every sample has its own", "[profilers]") {
  PprofBuilder profile = counting_profile({"f"});
  for (int span = 0; span < 101; ++span)
    profile.sample({1}, {1}, {{"span", formatted("s{}", span)}, {"thread id", "7"}, {"bytes", "64"}, {"comm", "app"}});
  profile.sample({1}, {2}, {{"b", "2"}, {"a", "x"}}).sample({1}, {4}, {{"a", "x"}, {"b", "2"}});
  const Loaded loaded = load_bytes(profile.bytes());
  CHECK(weights_by_thread(loaded) == Stacks{{"app · Thread (7)", 101}, {"a=x, b=2", 6}});
  CHECK_THAT(loaded.messages(), has("their samples count: span."));
}

TEST_CASE("addresses get their names from the binary of their build id", "[profilers]") {
  const auto profile_of = [](std::string_view build_id) {
    PprofBuilder profile = counting_profile({});
    profile.mapping(1, "/no/such/app", std::string(build_id)).location(1, {}, 1, 0x7212).location(2, {}, 1, 0x7244);
    return profile.sample({1, 2}, {3}).bytes();
  };
  Sandbox box;
  box.write("binaries/app", build_elf(elf_program()));
  box.write("same", profile_of(some_build_id));
  box.write("other", profile_of("ff112233445566778899aabbccddeeff01234567"));
  box.write("none", profile_of(""));
  const Ran named = box.run("t2s same --symbols binaries --format folded -o -");
  CHECK(named.out == "main;solve;step 3\n");
  CHECK_THAT(named.err, !has("warning"));
  CHECK_THAT(box.succeed("t2s top --by line same --symbols binaries"), has("step.h:21"));
  CHECK_THAT(box.run("t2s top same").err, has("--symbols"));
  CHECK_THAT(box.run("t2s top other --symbols binaries").err, has("another build"));
  for (const char* symbols : {"binaries", "binaries/app"}) {
    const Ran unchecked = box.run(formatted("t2s none --symbols {} --format folded -o -", symbols));
    CHECK(unchecked.out == named.out);
    CHECK_THAT(unchecked.err, has("no build id for app"));
  }
  CHECK(box.succeed("cd binaries && cp ../none . && t2s none --format folded -o -") == "app!?;app!? 3\n");
}

TEST_CASE("our own pprof output comes back with the same stacks and threads", "[profilers]") {
  Sandbox box;
  for (const std::string& trace : {nettrace_specimen(), etl_specimen(), perf_specimen(), folded_specimen(),
                                   speedscope_specimen(), pprof_specimen()}) {
    box.write("trace", trace);
    for (const char* options : {"", "--view readable", "--names full"}) {
      CAPTURE(trace.substr(0, 8), options);
      box.succeed(formatted("t2s trace {} -o a.pb.gz", options));
      CHECK(box.succeed("t2s a.pb.gz --format folded -o -") ==
            box.succeed(formatted("t2s trace {} --format folded -o -", options)));
    }
    CHECK(weights_by_thread(load_file(box.path("a.pb.gz"))) == weights_by_thread(load_bytes(trace)));
  }
}

TEST_CASE("a damaged pprof profile is never taken for a whole one", "[profilers]") {
  const std::string whole = pprof_specimen();
  std::size_t salvaged = 0;
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CAPTURE(size);
    if (!load_error(whole.substr(0, size)).empty()) continue;
    const Loaded cut = load_bytes(whole.substr(0, size));
    CHECK(cut.damaged());
    CHECK(total_of(cut.stacks()) == 40 * ms);
    ++salvaged;
  }
  CHECK(salvaged > 50);
  CHECK_THAT(load_error(whole.substr(0, 70)), has("cut off in the field at byte") && has("lacks the strings"));
  CHECK_THAT(load_error(whole + counting_profile({"a", "b"}).bytes()), has("several profiles were joined"));

  const Loaded odd = load_bytes(counting_profile({"f"}).sample({9, 1}, {1}).sample({1}, {1, 2}).bytes());
  CHECK(odd.stacks() == Stacks{{"f;?!?", 1}});
  CHECK_THAT(odd.messages(), has("skipped 1 sample") && has("2 values for 1 sample type") && has("id 9"));
}

TEST_CASE("a pprof profile with a flipped bit gives a valid profile or an error", "[profilers]") {
  const std::string whole = pprof_specimen();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    for (const int bit : {0x01, 0x08, 0x80}) {
      std::string flipped = whole;
      flipped[at] = static_cast<char>(flipped[at] ^ bit);
      CAPTURE(at, bit);
      CHECK_NOTHROW(load_error(flipped));
    }
  }
}

TEST_CASE("a pprof profile past a limit is refused", "[profilers]") {
  CHECK_THAT(load_error(counting_profile({"f"}).sample({1}, {INT64_MIN}).bytes()), has("weight"));
  const std::vector<std::uint64_t> deep(limits::stack_depth + 1, 1);
  CHECK_THAT(load_error(counting_profile({"f"}).sample(deep, {1}).bytes()), has("deeper than the limit"));
  CHECK_THAT(load_error(PprofBuilder(PprofBuilder::Pairs(257, {"a", "b"})).bytes()), has("limit of 256"));
  PprofBuilder unfolding = counting_profile({});
  for (std::uint64_t id = 1; id < 1000; ++id) unfolding.mapping(id, std::string(500'000, 'x'));
  CHECK_THAT(load_error(unfolding.bytes()), has("unfold past the limit"));
}

TEST_CASE("the report on a block, mutex or goroutine profile is about waits", "[profilers]") {
  Sandbox box;
  const std::vector<std::string> names{"main.serve", "sync.(*Mutex).Lock", "runtime.chanrecv1", "sync.(*Mutex).Unlock",
                                       "runtime.gopark"};
  const PprofBuilder delays = PprofBuilder({{"contentions", "count"}, {"delay", "nanoseconds"}}).functions(names);
  box.write("block", PprofBuilder(delays).sample({2, 1}, {1, 3 * ms}).sample({3, 1}, {1, ms}).bytes());
  box.write("mutex", PprofBuilder(delays).sample({4, 1}, {1, ms}).bytes());
  PprofBuilder goroutines(PprofBuilder::Pairs{{"goroutine", "count"}});
  box.write("goroutines", goroutines.functions(names).sample({5, 3, 1}, {9}).sample({1}, {1}).bytes());
  CHECK_THAT(box.succeed("t2s report block"), has("1. lock, 75%") && has("2. blocked, 25%") && !has("hot-code"));
  CHECK_THAT(box.succeed("t2s report mutex"), has("released here: 100.0% in main.serve"));
  CHECK_THAT(box.succeed("t2s report goroutines"), has("1. blocked, 90%: 9 of 10 goroutines were parked"));
}

TEST_CASE("functions that all lack their ids are numbered as their locations are", "[profilers]") {
  PprofBuilder profile(PprofBuilder::Pairs{{"samples", "count"}});
  profile.function(0, "leaf").function(0, "main").location(7, {{7}}).location(9, {{9}}).sample({7, 9}, {3});
  const Loaded loaded = load_bytes(profile.bytes());
  CHECK(loaded.stacks() == Stacks{{"main;leaf", 3}});
  CHECK(loaded.messages().empty());
}

TEST_CASE("the states of V8 are no functions in a pprof profile either", "[profilers]") {
  PprofBuilder profile = counting_profile({":(idle):0", "(garbage collector)", ":work:0"});
  profile.sample({1}, {1}).sample({2}, {2}).sample({3}, {3});
  CHECK(load_bytes(profile.bytes()).stacks() == Stacks{{"[idle]", 1}, {"[GC]", 2}, {":work:0", 3}});
}

TEST_CASE("the usual names of metrics let the profiles of several runtimes be added", "[profilers]") {
  PprofBuilder go({{"alloc_space", "bytes"}, {"cpu-time", "nanoseconds"}, {"delay", "nanoseconds"}});
  Sandbox box;
  box.write("go", go.functions({"main.f"}).sample({1}, {5, 6, 7}).bytes());
  box.write("node", cpu_profile_specimen());
  box.write("dotnet", nettrace_specimen());
  const auto total = [&](const std::string& inputs) {
    return total_of(parse_folded(box.succeed(formatted("t2s {} --format folded -o -", inputs))));
  };
  CHECK(total("go dotnet --metric alloc") == 100'005);
  CHECK(total("go dotnet --metric contention") == 450'007);
  CHECK(total("go node --metric cpu") == 220'006);
  CHECK_THAT(box.run("t2s top node --metric cpu").err, has("samples by the clock"));
  CHECK_THAT(box.succeed("t2s report go node --metric cpu"), !has("V8"));
}

}  // namespace t2s::test
