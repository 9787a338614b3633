// xctrace's export of the Time Profiler, and the report of `sample`.
#include <string>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/stack_reports.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

TEST_CASE("xctrace's rows share values by id, and keep their threads and times", "[profilers]") {
  const Loaded loaded = load_bytes(xctrace_specimen());
  CHECK(loaded.stacks() == Stacks{{"shop!main;shop!Cart::add(Item const&)", 2 * ms},
                                  {"shop!main;Foundation!?", ms / 2},
                                  {"[no stack]", ms}});
  CHECK(loaded.messages().empty());
  const StackSource& source = loaded.source;
  CHECK(source.metrics.at(0).role == MetricRole::cpu);
  REQUIRE(source.tracks.size() == 2);
  CHECK(source.label_of(source.tracks[0]) == "shop (12) · Main Thread (77)");
  CHECK(source.label_of(source.tracks[1]) == "shop (12) · Thread (78)");
  CHECK(source.tracks[1].runs.at(0).start - source.tracks[0].runs.at(0).start == 2 * ms);
  CHECK_FALSE(source.frames.has_lines());
}

TEST_CASE("xctrace's cores and source lines can be asked for", "[profilers]") {
  Sandbox box;
  box.write("a.xml", xctrace_specimen());
  CHECK(box.succeed("t2s a.xml --cpu 1 --format folded -o -") == "main;Foundation!? 500000\n");
  CHECK_THAT(box.succeed("t2s top a.xml --by line"), has("cart.cpp:7"));
}

TEST_CASE("a thread that xctrace found blocked has wall time but no CPU time", "[profilers]") {
  const std::string xml = replace_all(xctrace_specimen(), ">Running<", ">Blocked<");
  CHECK(total_of(load_bytes(xml).stacks()) == 5 * ms / 2);
  const Stacks wall = load_bytes(xml, with_metric("wall")).stacks();
  CHECK(total_of(wall) == 7 * ms / 2);
  CHECK(self_of(wall).at("[waiting]") == ms);
}

TEST_CASE("the CPU Profiler's table counts cycles", "[profilers]") {
  const Loaded loaded = load_bytes(xctrace_table(
      R"(<row><cycle-weight>300</cycle-weight><tagged-backtrace><frame name="f"/></tagged-backtrace></row>)",
      "cpu-profile"));
  CHECK(loaded.source.metrics.at(0).name == "cycles");
  CHECK(loaded.stacks() == Stacks{{"f", 300}});
}

TEST_CASE("xctrace's other exports are refused with the command for the right one", "[profilers]") {
  const auto advises =
      has("xctrace export --input FILE.trace --xpath '/trace-toc/run[1]/data/table[@schema=\"time-profile\"]");
  CHECK_THAT(load_error(xctrace_table("<row><weight>1</weight></row>", "syscall")), has("(syscall)") && advises);
  CHECK_THAT(load_error("<?xml version=\"1.0\"?>\n<trace-toc><run/></trace-toc>"), has("table of contents") && advises);
  CHECK_THAT(load_error("<trace-query-result/>"), advises);
  CHECK_THAT(load_error(xctrace_table("<row><backtrace><text-addresses>1 2</text-addresses></backtrace></row>")),
             has("Xcode 14.3"));
  const Loaded both = load_bytes(replace_all(
      xctrace_specimen(), "</node>", R"(</node><node><schema name="syscall"/><row><weight ref="8"/></row></node>)"));
  CHECK(both.stacks() == load_bytes(xctrace_specimen()).stacks());
  CHECK_THAT(both.messages(), has("other tables: syscall"));
}

TEST_CASE("a fault in xctrace's rows is named with its line", "[profilers]") {
  const auto error_in = [](const std::string& row) {
    return load_error(xctrace_table(formatted("<row>{}</row>", row)));
  };
  CHECK_THAT(error_in(R"(<backtrace ref="5"/>)"), has("line 3") && has("refers to no backtrace"));
  CHECK_THAT(error_in(R"(<core id="5">900</core><thread ref="5"/>)"), has("refers to no thread"));
  CHECK_THAT(error_in(R"(<backtrace id="5"><backtrace ref="5"/></backtrace>)"), has("refers to no backtrace"));
  for (const std::string weight : {"-1", "NaN", "9000000000000000000"})
    CHECK_THAT(error_in(formatted("<weight>{}</weight>", weight)), has("line 3") && has(weight));
  const Loaded loaded = load_bytes(replace_all(xctrace_specimen(), R"(<weight ref="8"/><sentinel/>)", "<sentinel/>"));
  CHECK(loaded.damaged());
  CHECK_THAT(loaded.messages(), has("1 row without a weight"));
}

TEST_CASE("a node of sample's call graph weighs its count less its callees'", "[profilers]") {
  const Loaded loaded = load_bytes(macos_sample_specimen());
  CHECK(loaded.stacks() == Stacks{{"shop!main", 20 * ms},
                                  {"shop!main;shop!-[Cart add:]", 40 * ms},
                                  {"shop!main;shop!-[Cart add:];AppKit!?", 20 * ms},
                                  {"shop!main;?!?", 10 * ms},
                                  {"shop!<shop::Mail>::send", 80 * ms},
                                  {"[no stack]", 10 * ms}});
  CHECK(loaded.messages().empty());
  const StackSource& source = loaded.source;
  CHECK(source.metrics.at(0).role == MetricRole::wall);
  CHECK(loaded.view().total_samples() == 18);
  CHECK(source.label_of(source.tracks.at(0)) == "shop (12) · com.apple.main-thread (77)");
  CHECK(source.label_of(source.tracks.at(1)) == "shop (12) · Mail sender (78)");
  CHECK(source.about.date == "2026-03-01T10:00:00");
}

TEST_CASE("sample's lines and system libraries are known", "[profilers]") {
  Sandbox box;
  box.write("a.txt", macos_sample_specimen());
  CHECK_THAT(box.succeed("t2s top a.txt --by line"), has("Cart.m:7") && has("Cart.m:9") && has("main.c:20"));
  CHECK_THAT(box.succeed("t2s a.txt --preset my-functions --format folded -o -"), has("main;-[Cart add:] 60000000\n"));
}

TEST_CASE("a report of sample that lacks a part says so", "[profilers]") {
  const std::string text = macos_sample_specimen();
  const Loaded untitled = load_bytes(text.substr(text.find("Call graph")));
  CHECK(total_of(untitled.stacks()) == 18);
  CHECK_THAT(untitled.messages(), has("weights are counts"));
  const Loaded cut = load_bytes(text.substr(0, text.find("    +   5")));
  CHECK(cut.damaged());
  CHECK_THAT(cut.messages(), has("line 7") && has("ends inside the call graph"));
  CHECK_THAT(load_bytes(replace_all(text, "! 2 ", "! 6 ")).messages(), has("more samples than") && has("line 9"));
  CHECK_THAT(load_bytes(replace_all(text, "! 2 ", "! 99999999999 ")).messages(), has("could not be read"));
}

TEST_CASE("reports of sample that follow each other add up, each at its interval", "[profilers]") {
  const std::string second =
      replace_all(macos_sample_specimen(), "12) every 10 milliseconds", "13) every 1000 milliseconds");
  const Loaded loaded = load_bytes(macos_sample_specimen() + second);
  CHECK(total_of(loaded.stacks()) == 18'180 * ms);
  CHECK(loaded.source.tracks.size() == 4);
}

TEST_CASE("--no-waits drops a thread that macOS has parked, but no CPU sample of the same name", "[profilers]") {
  Sandbox box;
  box.write("parked",
            replace_all(macos_sample_specimen(), "???  (in AppKit)", "__select  (in libsystem_kernel.dylib)"));
  CHECK_THAT(box.succeed("t2s parked --format folded -o -"), has("__select"));
  CHECK_THAT(box.succeed("t2s parked --no-waits --format folded -o -"), !has("__select"));
  box.write("perf", "a 1 1.0: 5 cycles:\n\t1 __select+0x1 (/lib/libc.so.6)\n\t2 main (/app)\n\n");
  CHECK(box.succeed("t2s perf --no-waits --format folded -o -") == "main;__select 5\n");
}

TEST_CASE("both views know the calls in which macOS and Go park a thread", "[profilers]") {
  Sandbox box;
  std::string folded = "main;work 1\n";
  for (const char* call : {"__workq_kernreturn", "__psynch_mutexwait", "__psynch_cvwait", "__ulock_wait2", "kevent64",
                           "__select_nocancel", "__wait4", "__semwait_signal", "mach_msg2_trap", "semaphore_wait_trap",
                           "runtime.gopark", "runtime.notetsleepg", "syscall.EpollWait", "golang.org/x/sys/unix.Poll"})
    folded.append("main;").append(call).append(" 5\n");
  box.write("in", folded);
  CHECK(box.succeed("t2s in --no-waits --format folded -o -") == "main;work 1\n");
  CHECK(box.succeed("t2s in --no-waits --format folded -o - --view readable") == "main;work 1\n");
}

}  // namespace t2s::test
