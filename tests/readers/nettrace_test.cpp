#include <cmath>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s::test {
namespace {

constexpr std::string_view runtime = NettraceBuilder::runtime;

Stacks with_names(NettraceBuilder& trace) {
  return load_bytes(trace.method(0x1000, "A").method(0x2000, "B").finish()).stacks();
}

}  // namespace

TEST_CASE("every version, pointer size and kind of header gives the same profile", "[nettrace]") {
  for (const NettraceLayout layout : {NettraceLayout{}, {4, 4}, {4, 8, false}, {3, 4}, {3, 8}, {6}, {6, 8, false}}) {
    CAPTURE(layout.version, layout.pointer_size, layout.compressed_headers);
    const Loaded loaded = load_bytes(nettrace_specimen(layout));
    CHECK(loaded.stacks() == Stacks{{"App!T.Main();App!dynamicClass.Made()", 3 * ms},
                                    {"App!T.Main();App!T.Work()", 3 * ms},
                                    {"App!T.Main();?!?", 6 * ms}});
    CHECK(loaded.messages().empty());
    CHECK(loaded.source.processes.front().label() == "app (42)");
  }
}

TEST_CASE("a sample lasts until its thread's next one, and the last one a period", "[nettrace]") {
  NettraceBuilder trace;
  trace.sample(1, 1000, {0x1000}).event({runtime, 10}, 1, 2000, ByteWriter().u32(5).u32(0).str(), {0x2000});
  trace.sample(1, 8000, {0x2000}).sample(7, 8001, {});
  CHECK(with_names(trace) == Stacks{{"App!T.A()", 7 * ms}, {"App!T.B()", ms}, {"[no stack]", ms}});
}

TEST_CASE("time in which the sampler ran without seeing a thread is left empty", "[nettrace]") {
  for (const bool comes_first : {true, false}) {
    NettraceBuilder trace;
    for (const std::uint64_t round : {2000U, 4000U, 6000U, 8000U}) {
      if (comes_first && round != 4000) trace.sample(2, round, {0x2000});
      trace.sample(1, round, {0x1000});
      if (!comes_first && round != 4000) trace.sample(2, round, {0x2000});
    }
    CHECK(with_names(trace) == Stacks{{"App!T.A()", 7 * ms}, {"App!T.B()", (1 + 2 + 1) * ms}});
  }
}

TEST_CASE("lost events are counted, and their time is left empty", "[nettrace]") {
  NettraceBuilder trace;
  trace.sample(1, 1000, {0x1000})
      .lose_samples(40)
      .sample(1, 50'000, {0x1000})
      .lose_samples(2)
      .sequence_point()
      .sample(1, 90'000, {0x1000});
  const Loaded loaded = load_bytes(trace.method(0x1000, "A").finish());
  CHECK(loaded.stacks() == Stacks{{"App!T.A()", 3 * ms}});
  CHECK_THAT(loaded.messages(), has("lost 42 events"));
  CHECK(loaded.damaged());
}

TEST_CASE("version 6 counts lost events too, but not numbers that start again", "[nettrace]") {
  NettraceBuilder trace({6});
  trace.define_thread(1, 42, 1).sample(1, 1000, {0x1000}).sample(1, 2000, {0x1000}).sequence_point(true);
  trace.define_thread(1, 42, 1).lose_samples(70, 1).sample(1, 3000, {0x1000});
  CHECK_FALSE(load_bytes(NettraceBuilder(trace).finish()).damaged());
  trace.lose_samples(3, 1).sample(1, 4000, {0x1000}).lose_samples(500, 1).sequence_point();
  CHECK_THAT(load_bytes(trace.finish()).messages(), has("lost 503 events"));
}

TEST_CASE("stacks may be numbered in any order, and a number may be given again", "[nettrace]") {
  NettraceBuilder trace;
  trace.number_stacks_from(7).sample(1, 0, {0x1000}).sample(1, 1000, {0x2000});
  trace.number_stacks_from(UINT32_MAX).sample(1, 2000, {0x2000, 0x1000});
  trace.number_stacks_from(7).sample(1, 3000, {0x1000, 0x2000}).sample(1, 4000, {});
  CHECK(with_names(trace) == Stacks{{"App!T.A()", ms},
                                    {"App!T.B()", ms},
                                    {"App!T.A();App!T.B()", ms},
                                    {"App!T.B();App!T.A()", ms},
                                    {"[no stack]", ms}});
}

TEST_CASE("a stub has no name, unless it was compiled as Mono's wrappers are", "[nettrace]") {
  const auto name_with = [](char flags) {
    std::string method = method_payload(0x7000, 8, "T", "Wrapper");
    method[32] = flags;
    NettraceBuilder trace;
    return with_names(trace.sample(1, 0, {0x7000}).event({runtime, 143}, 1, 0, method)).begin()->first;
  };
  CHECK(name_with(0x10) == "?!?");
  CHECK(name_with(0x19) == "App!T.Wrapper()");
}

TEST_CASE("samples out of order or at one instant still give a profile", "[nettrace]") {
  NettraceBuilder trace;
  trace.sample(1, 5000, {0x2000}).sample(1, 1000, {0x2000}).sample(1, 1000, {0x2000}).sample(1, 1000, {0x1000});
  const Loaded loaded = load_bytes(trace.method(0x1000, "A").method(0x2000, "B").finish());
  CHECK(loaded.stacks() == Stacks{{"App!T.A()", 4 * ms}, {"App!T.B()", ms}});
  CHECK(loaded.view().total_samples() == 4);
  CHECK_THAT(loaded.messages(), has("2 samples had the same time"));
}

TEST_CASE("a reused address belongs to its owner at the time of the sample", "[nettrace]") {
  for (const bool has_loads : {true, false}) {
    NettraceBuilder trace;
    // As in real files, the samples come before the events of the same period.
    for (const std::uint64_t time : {1000U, 2000U, 3000U, 4000U, 5000U}) trace.sample(1, time, {0x9010, 0x1000});
    if (has_loads) trace.event({runtime, 143}, 1, 10, method_payload(0x9000, 0x40, "T", "Old"));
    trace.event({runtime, 144}, 1, 2400, method_payload(0x9000, 0x40, "T", "Old"));
    if (has_loads) trace.event({runtime, 143}, 1, 2600, method_payload(0x9000, 0x100, "T", "New"));
    const std::string bytes = trace.method(0x9000, "New").method(0x1000, "A").finish();
    CHECK(load_bytes(bytes).stacks() == Stacks{{"App!T.A();App!T.Old()", 2 * ms}, {"App!T.A();App!T.New()", 3 * ms}});
    Options summed;
    summed.format = "folded";
    CHECK(convert_bytes(bytes, summed) == "T.A;T.New 3000000\nT.A;T.Old 2000000\n");
  }
}

TEST_CASE("an address just past a method, or of an unknown module, is not guessed", "[nettrace]") {
  NettraceBuilder trace;
  trace.sample(1, 0, {0x1100, 0x10FF, 0x7000});
  trace.event({runtime, 143}, 1, 0,
              method_payload(0x7000, 8, "Box`1[System.__Canon]", "Get", "instance !0  (int32&)", 55));
  CHECK(with_names(trace) == Stacks{{"ManagedModule!Box`1[System.__Canon].Get(int32&);App!T.A();?!?", ms}});
}

TEST_CASE("a stack at the runtime's depth limit gets a truncated root", "[nettrace]") {
  NettraceBuilder trace;
  trace.sample(1, 0, Addresses(99, 0x1000)).sample(1, 1000, Addresses(100, 0x1000));
  const Loaded loaded = load_bytes(trace.method(0x1000, "A").finish());
  const Stacks stacks = loaded.stacks();
  CHECK(stacks.begin()->first.starts_with("App!T.A();"));
  CHECK(stacks.rbegin()->first.starts_with("[truncated];App!T.A();"));
  CHECK_THAT(loaded.messages(), has("1 of 2 samples reached"));
  CHECK_FALSE(loaded.damaged());
}

TEST_CASE("a cut trace gives what came before, and says whether names are missing", "[nettrace]") {
  NettraceBuilder trace;
  const Loaded early = load_bytes(trace.sample(1, 0, {0x1000}).sample(1, 3000, {0x1000}).so_far());
  CHECK(early.stacks() == Stacks{{"?!?", 4 * ms}});
  CHECK_THAT(early.messages(), has("cut off at byte") && has("method names are missing"));
  const std::string whole = trace.method(0x1000, "A").finish();
  CHECK_THAT(load_bytes(whole.substr(0, whole.size() - 1)).messages(), has("no method names are missing"));
  CHECK_THAT(load_bytes(whole + whole).messages(), has("after that were not read"));
}

TEST_CASE("a trace with no samples says what it holds and how to record some", "[nettrace]") {
  NettraceBuilder trace;
  trace.event({"My-Source", 1}, 1, 0, "").event({runtime, 10}, 1, 0, ByteWriter().u32(5).u32(0).str());
  CHECK_THAT(load_error(trace.finish()), has("has no samples") && has("1 event from My-Source") &&
                                             has("dotnet-trace collect") && has("does have: alloc"));
}

TEST_CASE("versions that we do not read are refused by number", "[nettrace]") {
  CHECK_THAT(load_error(NettraceBuilder({2}).finish()), has("netperf file of version 2"));
  CHECK_THAT(load_error(NettraceBuilder({7}).finish()), has("version 7"));
}

TEST_CASE("allocations, exceptions and contention are metrics of their own", "[nettrace]") {
  const std::string trace = nettrace_specimen({4, 4});
  CHECK(load_bytes(trace, with_metric("alloc")).stacks() ==
        Stacks{{"App!T.Main();App!T.Work();System.Byte[]", 100'000}});
  CHECK(load_bytes(trace, with_metric("exceptions")).stacks() == Stacks{{"App!T.Main();System.FormatException", 1}});
  CHECK(load_bytes(trace, with_metric("contention")).stacks() == Stacks{{"App!T.Main()", 450'000}});
  CHECK_THAT(load_error(trace, with_metric("cpu")), has("no metric 'cpu', only wall, alloc, exceptions, contention"));

  const std::string sampled = ByteWriter().u32(0).u16(0).u64(1).bytes(utf16z("Node")).u64(1).u64(102'400).u64(0).str();
  CHECK(load_bytes(NettraceBuilder().event({runtime, 303}, 1, 0, sampled).finish(), with_metric("alloc")).stacks() ==
        Stacks{{"[no stack];Node", 161'994}});
}

TEST_CASE("a wait for a lock that never ends lasts to the end of the trace", "[nettrace]") {
  NettraceBuilder trace;
  trace.event({runtime, 81}, 2, 1000, "", {0x1000}).sample(1, 9000, {0x1000});
  CHECK(load_bytes(trace.method(0x1000, "A").finish(), with_metric("contention")).stacks() ==
        Stacks{{"App!T.A()", 9 * ms}});
}

TEST_CASE("a wait for a lock that timed out is left out, and counted", "[nettrace]") {
  NettraceBuilder trace;
  for (const std::uint64_t thread : {2U, 3U, 4U, 5U}) trace.event({runtime, 81}, thread, 1000, "", {0x1000});
  for (std::uint64_t time = 2000; time <= 9000; time += 1000)
    trace.sample(2, time, {0x1000}).sample(3, time, {time < 6000 ? 0x1000U : 0x2000U});
  trace.event({runtime, 80}, 4, 5000, utf16z("Late")).event({runtime, 81}, 5, 8000, "", {0x2000});
  const Loaded loaded = load_bytes(trace.method(0x1000, "A").method(0x2000, "B").finish(), with_metric("contention"));
  CHECK(loaded.stacks() == Stacks{{"App!T.A()", 9 * ms}, {"App!T.B()", 2 * ms}});
  CHECK_THAT(loaded.messages(), has("leaves out 3 lock waits"));
}

TEST_CASE("version 6 has several processes, native and kernel frames, and CPU time", "[nettrace]") {
  const std::string managed = "libc.so.6!start_thread;Web!Shop.Cart.Add(int32)";
  const Loaded cpu = load_bytes(kernel_nettrace_specimen());
  CHECK(cpu.stacks() == Stacks{{managed, 2 * ms}, {"tool!main;tool!?", ms}});
  CHECK(cpu.source.label_of(cpu.source.tracks.front()) == "web (100) · worker (101)");
  CHECK(load_bytes(kernel_nettrace_specimen(false), with_metric("wall")).stacks() ==
        Stacks{{managed, 2 * ms}, {managed + ";vmlinux!schedule;[waiting]", 7 * ms}, {"tool!main;tool!?", ms}});
}

TEST_CASE("real recordings give the figures that their programs measured", "[nettrace]") {
  Stacks self = self_of(load_file(project_path("examples/known-split.nettrace.gz")).stacks());
  const auto weight_of = [](const Stacks& stacks, std::string_view part) {
    Weight total = 0;
    for (const auto& [stack, weight] : stacks) total += stack.find(part) != std::string::npos ? weight : 0;
    return total;
  };
  CHECK(std::abs(percent_of(weight_of(self, ".Sixty("), 3478 * ms) - 100) < 2);
  CHECK(std::abs(percent_of(weight_of(self, ".Thirty("), 1734 * ms) - 100) < 2);
  CHECK(std::abs(percent_of(weight_of(self, ".Ten("), 586 * ms) - 100) < 3);

  const std::string allocations = project_path("tests/data/allocations.nettrace.gz");
  const Stacks bytes = load_file(allocations, with_metric("alloc")).stacks();
  CHECK(total_of(bytes) == 600'836'824);
  CHECK(std::abs(percent_of(weight_of(bytes, "MakeArrays"), 360'000'000) - 100) < 2);
  CHECK(weight_of(load_file(allocations, with_metric("exceptions")).stacks(), "FailOften") == 240);
  CHECK(load_file(allocations, with_metric("contention")).view().total_samples() == 107);

  CHECK(load_file(project_path("tests/data/killed.nettrace.gz")).view().total_samples() == 5614);
  self = self_of(load_file(project_path("tests/data/dynamic-methods.nettrace.gz")).stacks());
  CHECK(percent_of(self["?!?"], total_of(self)) < 1);
}

}  // namespace t2s::test
