#include <string>

#include "analysis/reported.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/jfr_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

Stacks jfr_stacks(const JfrChunk& chunk, const std::string& metric = {}) {
  const Loaded loaded = load_bytes(chunk.bytes(), with_metric(metric));
  CHECK_FALSE(loaded.damaged());
  return loaded.stacks();
}

JfrChunk& add_jfr_sample(JfrChunk& chunk, std::uint64_t time, const std::string& frame, const std::string& state = {}) {
  return chunk.event("jdk.ExecutionSample",
                     {time, chunk.thread("main", 11, 1), chunk.stack({frame}), chunk.word(state)});
}

}  // namespace

TEST_CASE("a JFR sample weighs the period that was in force", "[profilers][jfr]") {
  JfrChunk chunk;
  add_jfr_sample(chunk, 0, "A early");
  add_jfr_sample(chunk, 500, "A late");
  SECTION("the settings may come after the samples, and change") {
    chunk.setting("jdk.ExecutionSample", "period", "10 ms", 400).setting("jdk.ExecutionSample", "period", "20 ms", 1);
    CHECK(jfr_stacks(chunk, "cpu") == Stacks{{"A.early()", 20 * ms}, {"A.late()", 10 * ms}});
  }
  SECTION("without settings, samples are only counted") {
    CHECK(load_bytes(chunk.bytes()).source.metrics.front().name == "samples");
    CHECK(jfr_stacks(chunk) == Stacks{{"A.early()", 1}, {"A.late()", 1}});
  }
  SECTION("async-profiler has a default, and events that are no time") {
    CHECK(total_of(jfr_stacks(JfrChunk(chunk).async_profiler("itimer"), "cpu")) == 20 * ms);
    chunk.setting("jdk.ExecutionSample", "interval", "3000000");
    CHECK(total_of(jfr_stacks(JfrChunk(chunk).async_profiler("cpu"), "cpu")) == 6 * ms);
    CHECK(total_of(jfr_stacks(chunk.async_profiler("cache-misses"), "cache-misses")) == 2);
  }
  SECTION("samples of CPU time take the place of the others, and are not added to them") {
    chunk.sample_every("20 ms").event("jdk.CPUTimeSample",
                                      {0, chunk.thread("main", 11, 1), chunk.stack({"A timed"}), 7});
    CHECK(jfr_stacks(chunk) == Stacks{{"A.timed()", 7 * ms}});
    CHECK(total_of(jfr_stacks(chunk, "execution")) == 40 * ms);
    CHECK_THAT(load_bytes(chunk.event("jdk.CPUTimeSamplesLost", {0, 3}).bytes()).messages(), has("lost 3 CPU samples"));
  }
}

TEST_CASE("async-profiler's wall-clock samples are read in both their forms", "[profilers][jfr]") {
  JfrChunk chunk;
  SECTION("in batches") {
    const std::uint64_t main = chunk.thread("main", 11, 1);
    chunk.async_profiler("wall")
        .event("profiler.WallClockSample", {0, main, chunk.stack({"A work"}), chunk.word("STATE_RUNNABLE"), 1})
        .event("profiler.WallClockSample", {50, main, chunk.stack({"A rest"}), chunk.word("STATE_SLEEPING"), 9});
    CHECK(jfr_stacks(chunk) == Stacks{{"A.work()", 50 * ms}, {"A.rest();[waiting]", 450 * ms}});
    CHECK(load_bytes(chunk.bytes()).view().total_samples() == 10);
    CHECK(jfr_stacks(chunk, "cpu") == Stacks{{"A.work()", 50 * ms}});
  }
  SECTION("among the samples of CPU time") {
    chunk.async_profiler("cpu").setting("jdk.ExecutionSample", "wall", "100000000");
    add_jfr_sample(chunk, 0, "A work", "STATE_DEFAULT");
    add_jfr_sample(chunk, 0, "A work", "STATE_RUNNABLE");
    CHECK(jfr_stacks(chunk) == Stacks{{"A.work()", 10 * ms}});
    CHECK(jfr_stacks(chunk, "wall") == Stacks{{"A.work()", 100 * ms}});
  }
}

TEST_CASE("JFR allocations are not counted twice", "[profilers][jfr]") {
  JfrChunk chunk;
  const std::uint64_t main = chunk.thread("main", 11, 1);
  const std::uint64_t stack = chunk.stack({"A make"});
  chunk.event("jdk.ObjectAllocationSample", {0, main, stack, chunk.java_class("[[I"), 900});
  CHECK(jfr_stacks(chunk) == Stacks{{"A.make();int[][]", 900}});
  chunk.event("jdk.ObjectAllocationInNewTLAB", {0, main, stack, chunk.java_class("shop/Cart$Item"), 16, 1000})
      .event("jdk.ObjectAllocationOutsideTLAB", {0, main, 0, chunk.java_class("[Lshop/Cart;"), 70});
  CHECK(jfr_stacks(chunk, "alloc") == Stacks{{"A.make();shop.Cart$Item", 1000}, {"[no stack];shop.Cart[]", 70}});
  CHECK(total_of(jfr_stacks(chunk, "alloc-sampled")) == 900);
  CHECK_THAT(load_error(chunk.sample_every("20 ms").bytes()), has("has no samples"));
}

TEST_CASE("the JDK's waits make a wall time, and those for locks are contention", "[profilers][jfr]") {
  JfrChunk chunk;
  const std::uint64_t main = chunk.thread("main", 11, 1);
  const std::uint64_t lock = chunk.java_class("java/util/concurrent/locks/ReentrantLock$NonfairSync");
  add_jfr_sample(chunk.sample_every("10 ms"), 30, "A work")
      .event("jdk.ThreadPark", {0 - std::uint64_t{5000}, 5030, main, chunk.stack({"A take"}), 0, 0})
      .event("jdk.ThreadPark", {40, 20, main, chunk.stack({"A lock"}), lock, 1})
      .event("jdk.JavaMonitorEnter", {60, 40, main, chunk.stack({"A enter"}), 0, 2})
      .event("jdk.ThreadSleep", {100, 50, main, chunk.stack({"A nap"})});
  CHECK(jfr_stacks(chunk) == Stacks{{"A.work()", 10 * ms}});
  CHECK(jfr_stacks(chunk, "contention") == Stacks{{"A.lock()", 20 * ms}, {"A.enter()", 40 * ms}});
  CHECK(jfr_stacks(chunk, "park") == Stacks{{"A.take()", 5030 * ms}, {"A.lock()", 20 * ms}});
  CHECK(jfr_stacks(chunk, "wall") == Stacks{{"A.take();[waiting]", 30 * ms},
                                            {"A.work()", 10 * ms},
                                            {"A.lock();[lock]", 20 * ms},
                                            {"A.enter();[lock]", 40 * ms},
                                            {"A.nap();[sleep]", 50 * ms}});
  CHECK(load_bytes(chunk.bytes()).source.about.span == 150 * ms);
}

TEST_CASE("JFR frames and threads have their facts", "[profilers][jfr]") {
  Options by_line;
  by_line.report.subject = TopSubject::line;
  const Loaded loaded = load_bytes(jfr_specimen().bytes(), by_line);
  CHECK(loaded.stacks() == Stacks{{"shop!shop.Main.main(java.lang.String[]);shop!shop.Cart.total(int)", 10 * ms},
                                  {"[truncated];libc.so.6!read", 10 * ms}});
  const StackSource& source = loaded.source;
  const Frame leaf = source.frames[source.stacks[source.tracks.at(0).runs.at(0).stack].frame];
  CHECK((leaf.file == "shop/Cart.java" && leaf.line == 31 && leaf.inlined));
  CHECK(source.label_of(source.tracks.at(0)) == "java (10) · main (11)");
  CHECK(source.label_of(source.tracks.at(1)) == "java (10) · virtual thread (30)");
  CHECK(source.about.runtime == "Java 21.0.2+13");
  CHECK(source.about.date == "2023-11-14T22:13:20Z");
}

TEST_CASE("each JFR chunk has its own constants and clock", "[profilers][jfr]") {
  JfrChunk first;
  JfrChunk second;
  second.start_seconds += 2;
  add_jfr_sample(first.sample_every("10 ms"), 0, "A one");
  add_jfr_sample(second.sample_every("20 ms"), 5, "A two");
  const Loaded loaded = load_bytes(first.bytes() + second.bytes(false));
  CHECK(loaded.stacks() == Stacks{{"A.one()", 10 * ms}, {"A.two()", 20 * ms}});
  REQUIRE(loaded.source.tracks.size() == 1);
  CHECK(loaded.source.tracks[0].runs.back().start == 2005 * ms);
}

TEST_CASE("JFR strings are read in every encoding", "[profilers][jfr]") {
  JfrChunk chunk;
  const std::uint64_t pooled = chunk.constant("java.lang.String", jfr_string("é"));
  const std::string name = GENERATE_COPY(jfr_numbers({4, 1, 0xE9}), std::string("\5\1\xE9"), jfr_numbers({2, pooled}));
  const std::uint64_t thread = chunk.constant("java.lang.Thread", jfr_numbers({0, 5}) + name + jfr_numbers({1, 0}));
  chunk.event("jdk.ExecutionSample", {0, thread, chunk.stack({"A f"}), 0});
  CHECK(load_bytes(chunk.bytes()).source.threads.at(0).name == "é");
}

TEST_CASE("a JFR string may be in Java's modified UTF-8", "[profilers][jfr]") {
  const auto thread_name = [](const std::string& bytes) {
    JfrChunk chunk;
    chunk.event("jdk.ExecutionSample", {0, chunk.thread(bytes, 11, 1), chunk.stack({"A f"}), 0});
    return load_bytes(chunk.bytes()).source.threads.at(0).name;
  };
  const std::string high = "\xED\xA0\xBD";
  const std::string low = "\xED\xB8\x80";
  CHECK(thread_name(formatted("é{0}{1}{0}{1}한 x", high, low)) == "é😀😀한 x");
  CHECK(thread_name("😀") == "😀");
  CHECK(thread_name(formatted("{0}{0}{1}", high, low)) == "\xEF\xBF\xBD😀");
}

TEST_CASE("what a JFR file says of its machine reaches no output", "[profilers][jfr]") {
  JfrChunk chunk = jfr_specimen();
  const std::string secret = jfr_string("SECRET");
  for (const char* type : {"jdk.InitialEnvironmentVariable", "jdk.InitialSystemProperty", "jdk.SystemProcess"})
    chunk.raw_event(type, jfr_numbers({0}).append(secret).append(secret));
  chunk.raw_event("jdk.ActiveRecording", jfr_numbers({0}) + secret)
      .raw_event("jdk.JavaExceptionThrow", jfr_numbers({0, 1, 1, 1}) + secret)
      .raw_event("jdk.JVMInformation",
                 jfr_numbers({0}) + jfr_string("VM (21) built by SECRET") + secret + secret + "\12")
      .event("jdk.ExecutionSample", {90, 1, chunk.stack({"- /home/SECRET/libshop.so ()L;"}), 0});
  Sandbox box;
  box.write("t.jfr", chunk.bytes());
  const std::string all = box.succeed(
      "for f in speedscope chromium folded svg dot; do t2s t.jfr --keep-command-line --format $f -o - 2>&1; done; "
      "t2s t.jfr --keep-command-line --format pprof -o - | gzip -d; "
      "for c in info top report; do t2s $c --keep-command-line --json t.jfr 2>&1; done");
  CHECK(contains(all, "libshop.so"));
  CHECK_FALSE(contains(all, "SECRET"));
}

TEST_CASE("a cut JFR file gives what it holds, and says so", "[profilers][jfr]") {
  JfrChunk chunk;
  add_jfr_sample(chunk.sample_every("10 ms"), 0, "A one");
  const std::size_t with_one = chunk.bytes(false).size();
  const std::string whole = add_jfr_sample(chunk, 10, "A one").bytes(false);
  for (std::size_t size = 4; size < whole.size(); ++size) {
    CAPTURE(size);
    if (size < with_one) {
      CHECK_THAT(load_error(whole.substr(0, size)), has("the file ends"));
      continue;
    }
    const Loaded loaded = load_bytes(whole.substr(0, size));
    CHECK(loaded.damaged());
    CHECK(loaded.stacks() == Stacks{{"A.one()", 10 * ms}});
  }
  const Loaded second_cut = load_bytes(whole + whole.substr(0, 100));
  CHECK((second_cut.damaged() && total_of(second_cut.stacks()) == 20 * ms));
  JfrChunk without_settings;
  const std::string next = add_jfr_sample(add_jfr_sample(without_settings, 0, "A one"), 10, "A one").bytes(false);
  CHECK(total_of(load_bytes(whole + next.substr(0, next.size() - 1)).stacks()) == 30 * ms);

  // A profiler that was killed has written neither its constants nor the offsets in its header.
  std::string unfinished = chunk.bytes();
  const auto header_byte = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(unfinished[at])}; };
  unfinished.resize(header_byte(22) << 8U | header_byte(23));
  unfinished.replace(16, 8, 8, '\0');
  const Loaded killed = load_bytes(unfinished);
  CHECK(total_of(killed.stacks()) == 20 * ms);
  CHECK_THAT(killed.messages(), has("did not finish"));
}

TEST_CASE("no flipped byte of a JFR file does more than damage it", "[profilers][jfr]") {
  const std::string whole = jfr_specimen().bytes();
  std::size_t refused = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(~bytes[at]);
    refused += load_error(bytes).empty() ? 0U : 1U;
  }
  CHECK((refused > 0 && refused < whole.size()));
}

TEST_CASE("impossible JFR values are skipped or refused", "[profilers][jfr]") {
  JfrChunk chunk = jfr_specimen();
  const auto messages = [&] { return load_bytes(chunk.bytes()).messages(); };
  SECTION("a type that holds itself") {
    chunk.declare("jdk.ThreadSleep", {"jdk.ThreadSleep inner"});
    chunk.event("jdk.ThreadSleep", {0});
    CHECK_THAT(messages(), has("nested more than 32 deep"));
  }
  SECTION("a string that refers to itself") {
    const std::string loop = jfr_numbers({2, chunk.constant("java.lang.String", jfr_numbers({2, 1}))});
    chunk.raw_event("jdk.ActiveSetting", jfr_numbers({0, 2}) + loop + loop);
    CHECK(messages().find("skipped") == npos);
  }
  SECTION("huge numbers") {
    chunk.event("profiler.Malloc", {0, 1, 1, UINT64_MAX})
        .event("jdk.ThreadSleep", {0, UINT64_MAX, 1, 1})
        .event("profiler.WallClockSample", {0, 1, 1, 0, UINT64_MAX})
        .event("jdk.ExecutionSample", {UINT64_MAX / 2, 1, 1, 0});
    CHECK_THAT(messages(), has("skipped 4 events"));
  }
  SECTION("many methods with one long name") {
    const std::uint64_t type = chunk.java_class(std::string(100'000, 'x'));
    for (std::uint64_t line = 0; line < 200; ++line) {
      const std::uint64_t method = chunk.constant("jdk.types.Method", jfr_numbers({type, 1, line}));
      chunk.event("profiler.Malloc",
                  {0, 1, chunk.constant("jdk.types.StackTrace", jfr_numbers({0, 1, method, 0, 0})), 1});
    }
    CHECK_THAT(messages(), has("limit of 64 times"));
  }
  SECTION("the format of Oracle's Java 8") {
    CHECK_THAT(load_error(chunk.bytes().replace(4, 4, std::string("\0\0\0\11", 4))), has("version 0.9"));
  }
}

TEST_CASE("report explains Java's collections and locks in Java's terms", "[profilers][jfr]") {
  JfrChunk chunk;
  const std::uint64_t main = chunk.thread("main", 11, 1);
  const std::uint64_t other = chunk.thread("other", 12, 2);
  add_jfr_sample(chunk.sample_every("10 ms"), 0, "shop/sys/Job work");
  SECTION("a collection that the program asked for") {
    chunk.event("jdk.SystemGC", {10, 500, main, chunk.stack({"shop/sys/Job tidy ()V 9", "java/lang/System gc"})})
        .event("jdk.GarbageCollection", {11, 480, 0, chunk.word("G1Full"), chunk.word("System.gc()"), 480});
    const Reported report = report_on(chunk.bytes());
    CHECK_THAT(report.text("gc"), has("1 full collection, all caused by calls to System.gc"));
    CHECK(report.frames("gc") == Names{"shop.sys.Job.tidy"});
    CHECK(report.json.at("gc").at("pause_ns") == 480 * ms);
    for (const char* section : {"jit", "locks", "exceptions", "requests"}) CHECK(report.json.at(section).is_null());
  }
  SECTION("allocations that were not recorded") {
    chunk.event("jdk.GarbageCollection", {11, 480, 0, chunk.word("G1New"), chunk.word("G1 Evacuation Pause"), 480})
        .event("jdk.GCPhasePause", {11, 400, 0});
    const Reported report = report_on(chunk.bytes());
    CHECK_THAT(report.text("gc"), has("400") && has("settings=profile"));
    CHECK_FALSE(contains(report.json.dump(), "`record"));
  }
  SECTION("a monitor, whose event names its last holder") {
    chunk.event("jdk.JavaMonitorEnter", {10, 900, main, chunk.stack({"shop/Cart add"}), other, 0x1000})
        .event("jdk.ThreadSleep", {0, 400, other, chunk.stack({"shop/Cart before", "java/lang/Thread sleep"})})
        .event("jdk.ThreadSleep", {400, 510, other, chunk.stack({"shop/Cart save", "java/lang/Thread sleep"})});
    const Reported report = report_on(chunk.bytes());
    CHECK(report.frames("lock") == Names{"shop.Cart.save", "shop.Cart.add"});
    CHECK(report.json.at("locks").at(0).at("total_ns") == 900 * ms);
    CHECK(report.json.at("gc").is_null());
  }
}

}  // namespace t2s::test
