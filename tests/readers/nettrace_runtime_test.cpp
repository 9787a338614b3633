// What the .NET runtime's events say about allocations, losses and the rundown.
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/nettrace_builder.hpp"

namespace t2s::test {
namespace {

constexpr NettraceBuilder::Type tick{NettraceBuilder::runtime, 10};
constexpr NettraceBuilder::Type rundown_begins{NettraceBuilder::rundown, 148};

NettraceBuilder with_one_sample() { return NettraceBuilder().sample(1, 0, {0x1000}); }

}  // namespace

TEST_CASE("sampled objects give alloc, with types that may be named later, unless there are ticks", "[nettrace]") {
  NettraceBuilder trace;
  trace.event({NettraceBuilder::runtime, 20}, 1, 10, sampled_object_payload(5, 800), {0x1000});
  trace.event({NettraceBuilder::runtime, 32}, 1, 20, sampled_object_payload(6, 90), {0x1000});
  trace.event({NettraceBuilder::runtime, 20}, 1, 30, sampled_object_payload(7, 4), {0x1000});
  trace.event({NettraceBuilder::runtime, 15}, 2, 5, type_names_payload({{5, "Crumb"}, {6, "Loaf[]"}}));
  trace.method(0x1000, "A");
  CHECK(load_bytes(NettraceBuilder(trace).finish(), with_metric("alloc")).stacks() ==
        Stacks{{"App!T.A();Crumb", 800}, {"App!T.A();Loaf[]", 90}, {"App!T.A()", 4}});
  trace.event(tick, 3, 40, tick_payload(894, "Crumb"), {0x1000});
  CHECK(load_bytes(trace.finish(), with_metric("alloc")).stacks() == Stacks{{"App!T.A();Crumb", 894}});
}

TEST_CASE("a full buffer is blamed only for lost samples", "[nettrace]") {
  NettraceBuilder trace = with_one_sample().method(0x1000, "A").sequence_point();
  trace.lose_samples(5, 2).event({NettraceBuilder::runtime, 80}, 2, 10, utf16z("Oops"));
  const Loaded loaded = load_bytes(trace.finish());
  CHECK_THAT(loaded.messages(), has("lost 5 events") && has("over 64 kB") && !has("buffer") && !has("left empty"));
  CHECK(loaded.damaged());
  CHECK_THAT(load_bytes(with_one_sample().lose_samples(5).finish()).messages(),
             has("5 events because its buffer was full"));
}

TEST_CASE("a rundown that is missing, unfinished or has lost events is called just that", "[nettrace]") {
  CHECK_THAT(load_bytes(with_one_sample().finish_without_rundown()).messages(), has("was not recorded"));
  NettraceBuilder begun = with_one_sample().event(rundown_begins, 1, 0, "").method(0x2000, "B");
  CHECK_THAT(load_bytes(NettraceBuilder(begun).finish_without_rundown()).messages(),
             has("is incomplete: it starts, but never ends") && !has("not recorded"));
  CHECK(load_bytes(NettraceBuilder(begun).finish()).messages().empty());
  CHECK_THAT(load_bytes(begun.lose_samples(3, 1).finish()).messages(), has("is incomplete, since some of its events"));

  // What was lost before the rundown began is no part of it.
  NettraceBuilder early_loss = with_one_sample().lose_samples(3, 1).event(rundown_begins, 1, 0, "");
  CHECK_THAT(load_bytes(early_loss.method(0x1000, "A").finish()).messages(), has("lost 3 events") && !has("rundown"));
}

TEST_CASE("a trace of a NativeAOT program says that it lists no methods, and has no type NULL", "[nettrace]") {
  const std::string bytes = with_one_sample().event(tick, 1, 5, tick_payload(100'000, "NULL")).finish();
  CHECK_THAT(load_bytes(bytes).messages(), has("lists no methods") && has("NativeAOT") && has("perf record -g"));
  CHECK(load_bytes(bytes, with_metric("alloc")).stacks() == Stacks{{"[no stack]", 100'000}});

  // Any other runtime gives its version.
  NettraceBuilder other =
      with_one_sample().event({NettraceBuilder::rundown, 187}, 1, 0, runtime_version_payload(2, 9, 1));
  CHECK_THAT(load_bytes(other.finish()).messages(), has("recorded without methods") && !has("NativeAOT"));
}

TEST_CASE("a nettrace file says when and on what it was recorded, and which file a method came from", "[nettrace]") {
  NettraceBuilder trace = with_one_sample();
  trace.event({NettraceBuilder::rundown, 187}, 1, 0, runtime_version_payload(2, 10, 12));
  trace.event({NettraceBuilder::rundown, 144}, 1, 0, method_payload(0x1000, 8, "T", "A", "void  ()", 2));
  const std::string pdb = ByteWriter().bytes(std::string(16, '\x2C')).u32(1).bytes(utf16z("/obj/Shop.pdb")).str();
  trace.event({NettraceBuilder::rundown, 154}, 1, 0, module_payload(2, "/srv/Shop.dll") + pdb);
  const StackSource source = load_bytes(trace.finish()).source;
  CHECK(source.about.recorder == "EventPipe");
  CHECK(source.about.runtime == ".NET 10.0.12");
  CHECK(source.about.date == "2025-01-01T00:00:00Z");
  const Frame leaf = source.frames[source.stacks[source.tracks.front().runs.front().stack].frame];
  CHECK(leaf.module_path == "/srv/Shop.dll");
  CHECK(leaf.build_id == "2C2C2C2C2C2C2C2C2C2C2C2C2C2C2C2C1");
}

TEST_CASE("the sample profiler's samples cannot be selected by CPU", "[nettrace]") {
  Options options;
  options.cpus = {1};
  CHECK_THAT(load_error(with_one_sample().finish(), options), has("no CPU numbers"));
}

}  // namespace t2s::test
