// What `record` adds to a trace, from the system's counters to the model.
#include "record/notes.hpp"

#include <thread>

#include "record/trace_copy.hpp"
#include "record/usage_watch.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/nettrace_builder.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/recorder_notes.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/other_processes.hpp"

namespace t2s::test {
namespace {

record::Notes some_notes() {
  return {{"gc", "pool", "async"}, "dotnet", "Shop", 7, 900 * ms, {{1, "Größe", 600 * ms}, {77, "native", 5}}};
}

std::string with_notes(std::string_view trace, const record::Notes& notes, std::size_t piece_size = 1000) {
  std::string copied;
  record::TraceCopy copy([&](std::string_view bytes) { copied += bytes; });
  for (std::size_t at = 0; at < trace.size(); at += piece_size) copy.add(trace.substr(at, piece_size));
  copy.finish(notes);
  return copied;
}

}  // namespace

TEST_CASE("notes reach the model, and change no stack", "[record]") {
  const std::string trace = nettrace_specimen();
  const Loaded loaded = load_bytes(with_notes(trace, some_notes()));
  CHECK(loaded.messages().empty());
  CHECK(loaded.stacks() == load_bytes(trace).stacks());
  const Process& process = loaded.source.processes.at(0);
  CHECK(process.name == "app");
  CHECK(process.application == "Shop");
  CHECK(process.parent_pid == 7);
  CHECK(process.cpu_time == 900 * ms);
  CHECK(loaded.source.about.recorded_events == std::vector<std::string>{"gc", "pool", "async"});
  REQUIRE(loaded.source.threads.size() == 2);
  CHECK(loaded.source.threads[0].name == "Größe");
  CHECK(loaded.source.threads[0].cpu_time == 600 * ms);
  CHECK_FALSE(loaded.source.threads[1].cpu_time);
  for (const std::size_t piece_size : {1U, 7U, 100'000U})
    CHECK(with_notes(trace, some_notes(), piece_size) == with_notes(trace, some_notes()));
}

TEST_CASE("the kinds of event that were asked for count as recorded, if the runtime has them", "[record]") {
  for (const unsigned version : {8U, 10U}) {
    NettraceBuilder trace;
    trace.sample(1, 0, {0x1000}).event({NettraceBuilder::rundown, 187}, 1, 5, runtime_version_payload(2, version, 0));
    const Events events = load_bytes(with_notes(trace.method(0x1000, "A").finish(), some_notes())).source.events;
    for (const EventKind kind : {EventKind::gc, EventKind::pool, EventKind::tasks, EventKind::requests})
      CHECK(events.recorded(kind));
    for (const EventKind kind : {EventKind::locks, EventKind::exceptions, EventKind::allocations})
      CHECK_FALSE(events.recorded(kind));
    CHECK(events.recorded(EventKind::handle_waits) == (version == 10));
  }
}

TEST_CASE("a trace that is cut anywhere keeps its notes, and all that could be read without them", "[record]") {
  const std::string trace = nettrace_specimen();
  for (std::size_t size = trace.size() / 2; size < trace.size(); size += 13) {
    CAPTURE(size);
    const Loaded loaded = load_bytes(with_notes(trace.substr(0, size), some_notes()));
    CHECK(loaded.stacks() == load_bytes(trace.substr(0, size)).stacks());
    CHECK_THAT(loaded.messages(), has("cut off") && !has("damaged block"));
    CHECK(loaded.source.processes.at(0).cpu_time == 900 * ms);
  }
}

TEST_CASE("the notes of many threads take several blocks", "[record]") {
  record::Notes notes;
  for (std::int64_t tid = 5000; tid > 0; --tid) notes.threads.push_back({tid, "worker " + std::to_string(tid), tid});
  const Loaded loaded = load_bytes(with_notes(nettrace_specimen(), notes));
  CHECK(loaded.messages().empty());
  CHECK(loaded.source.threads.at(1).name == "worker 2");
  CHECK_FALSE(loaded.source.processes.at(0).cpu_time);
}

TEST_CASE("a stream with other framing is copied as it is", "[record]") {
  for (const std::string& stream : {nettrace_specimen({6}), nettrace_specimen({3}), std::string("short")})
    CHECK(with_notes(stream, some_notes()) == stream);
}

TEST_CASE("a note with an impossible number is damage, and one of a later release is passed over", "[record]") {
  NettraceBuilder trace;
  trace.sample(1, 0, {0x1000}).method(0x1000, "A").event({recorder_notes::provider, 99}, 0, 1, "new");
  CHECK(load_bytes(NettraceBuilder(trace).finish()).messages().empty());
  trace.event({recorder_notes::provider, recorder_notes::thread_event}, 0, 1,
              ByteWriter().u64(1).bytes(utf16z("main")).u64(INT64_MAX).str());
  CHECK_THAT(load_bytes(trace.finish()).messages(), has("impossible number"));
}

TEST_CASE("CPU time counts from the start of the watch to the end that is given", "[record]") {
  using namespace std::chrono_literals;
  const ChildProcess busy({"sh", "-c", "while :; do :; done"}, ChildProcess::Streams::captured);
  const auto used = [&] { return usage_of(busy.pid()).cpu_time.value_or(INT64_MAX); };
  const auto let_it_use = [&](Nanos more) {
    for (const Nanos start = used(); used() - start < more && used() != INT64_MAX;) std::this_thread::sleep_for(2ms);
  };
  let_it_use(50 * ms);
  const Nanos before = used();
  record::UsageWatch watch(busy.pid());
  let_it_use(50 * ms);
  watch.look();
  const auto end = record::UsageWatch::Clock::now();
  watch.look();
  const Nanos at_most = used() - before;
  let_it_use(50 * ms);
  watch.look();

  record::Notes notes;
  watch.fill(notes, end);
  CHECK(notes.cpu_time >= 50 * ms);
  CHECK(notes.cpu_time <= at_most);
  REQUIRE(notes.threads.size() == 1);
  CHECK(notes.threads[0].name == "sh");
  // The count of a thread that is running can be a tick of the scheduler behind.
  CHECK(notes.threads[0].cpu_time >= 40 * ms);
  CHECK(notes.threads[0].cpu_time <= at_most + 10 * ms);
}

}  // namespace t2s::test
