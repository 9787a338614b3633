// Findings from context switches, the tree of processes, and remarks on a perf recording.
#include "reported.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

// Writes perf's text, one millisecond after the other. A stack is written from its leaf: "sleep main".
class PerfRun {
 public:
  PerfRun& runs(unsigned milliseconds, std::string_view stack, std::string_view task = "app 7/7") {
    for (; milliseconds > 0; --milliseconds, ++now_) add(task, "1000000 cpu-clock:", stack);
    return *this;
  }
  // The state is R for a thread that is preempted, and S for one that waits.
  PerfRun& stops(unsigned milliseconds, char state, std::string_view stack) {
    add("app 7/7",
        formatted("1 sched:sched_switch: prev_comm=app prev_pid=7 prev_prio=120 prev_state={} ==> next_comm=b "
                  "next_pid=8 next_prio=120",
                  state),
        stack);
    now_ += milliseconds;
    return says("app 7/7", "PERF_RECORD_SWITCH IN");
  }
  PerfRun& pauses(unsigned milliseconds) {
    now_ += milliseconds;
    return *this;
  }
  PerfRun& says(std::string_view task, std::string_view record) {
    text += formatted("{} {}.{:03}: {}\n", task, 1 + now_ / 1000, now_ % 1000, record);
    return *this;
  }

  std::string text;

 private:
  void add(std::string_view task, std::string_view event, std::string_view stack) {
    says(task, event);
    for (std::string_view name = take_word(stack); !name.empty(); name = take_word(stack)) {
      const bool is_libc = name.starts_with("__") || name.starts_with("pthread");
      text += formatted("\t 1100 {} ({})\n", name, is_libc ? "/usr/lib/libc.so.6" : "/opt/app");
    }
    text += '\n';
  }

  unsigned now_ = 0;
};

}  // namespace

TEST_CASE("context switches show locks, blocking and a lack of CPUs", "[report]") {
  PerfRun run;
  for (int round = 0; round < 10; ++round) {
    run.runs(10, "compute main").stops(20, 'R', "compute main").stops(40, 'S', "__nanosleep backoff main");
    run.stops(30, 'S', "pthread_mutex_lock update main");
  }
  const Reported report = report_on(run.text);
  CHECK(report.kinds() == Names{"blocked", "lock", "preempted", "hot-code"});
  CHECK(report.frames("blocked") == Names{"backoff"});
  CHECK(report.frames("preempted") == Names{"compute"});
  CHECK(report.share("preempted") == 0.2);
  CHECK(report.json.at("locks") ==
        nlohmann::json::parse(R"([{"waits": 10, "total_ns": 300000000, "waiters": ["update"], "holders": []}])"));
  CHECK(report.warnings().empty());
}

TEST_CASE("a program that only computes has its code first, even on a busy machine", "[report]") {
  PerfRun run;
  for (int round = 0; round < 20; ++round) run.runs(10, "compute main").stops(30, 'R', "compute main");
  CHECK(report_on(run.text).kinds() == Names{"hot-code", "preempted"});
}

TEST_CASE("CPU samples in a spin wait are spinning", "[report]") {
  const Reported report = report_on(PerfRun().runs(300, "__sched_yield poll main").runs(100, "compute main").text);
  CHECK(report.kinds() == Names{"spinning", "hot-code"});
  CHECK(report.frames("spinning") == Names{"poll"});
  CHECK(report.frames("hot-code") == Names{"compute"});
  CHECK_THAT(report.warnings(), has("Waits were not recorded. `record --recorder perf --metric wall`"));
}

TEST_CASE("CPU samples of a program that mostly waits do not pass for the whole run", "[report]") {
  const Reported report = report_on(PerfRun().runs(100, "compute main").pauses(1800).runs(100, "compute main").text);
  CHECK(report.kinds() == Names{"hot-code"});
  CHECK_THAT(report.warnings(), has("Waits were not recorded, and the findings explain only 200 ms of the 2.00 s."));
}

TEST_CASE("processes are shown as a tree, even if reused ids make a circle", "[report]") {
  PerfRun run;
  run.runs(10, "plan main", "make 1/1").says("make 1/1", "PERF_RECORD_FORK(2:2):(1:1)");
  run.says("g++ 2/2", "PERF_RECORD_FORK(3:3):(2:2)").runs(10, "drive main", "g++ 2/2");
  run.says("make 1/1", "PERF_RECORD_FORK(4:4):(1:1)").runs(20, "link main", "ld 4/4").runs(160, "parse main", "cc 3/3");
  Sandbox box;
  box.write("t", run.text);
  CHECK_THAT(box.succeed("t2s report t"), has("5.0%         100.0%  make (1)\n"
                                              "10.0 ms    5.0%          85.0%  └ g++ (2)\n"
                                              " 160 ms   80.0%          80.0%  · └ cc (3)\n"
                                              "20.0 ms   10.0%          10.0%  └ ld (4)\n"));
  CHECK(report_on(run.says("cc 3/3", "PERF_RECORD_FORK(1:1):(3:3)").text).json.at("processes").size() == 4);
}

TEST_CASE("a poor recording is told how to be better", "[report]") {
  const auto warnings_on = [](const PerfRun& run) { return report_on(run.text).warnings(); };
  CHECK_THAT(warnings_on(PerfRun().runs(200, "compute")), has("no caller") && has("-fno-omit-frame-pointer"));
  CHECK_THAT(warnings_on(PerfRun().runs(200, "[unknown] main")),
             has("100.0% of the running time is in code without names"));
  CHECK_THAT(warnings_on(PerfRun().runs(20, "compute main")), has("only 20 samples") && has("Record for longer"));
  CHECK_THAT(warnings_on(PerfRun().runs(200, "__memcpy __libc_work")), has("--my-code"));
  CHECK_THAT(warnings_on(PerfRun().runs(200, "compute main").says("app 7/7", "PERF_RECORD_LOST lost 845")),
             has("lost 845 events") && has("larger buffers"));
  std::string deep;
  for (int depth = 0; depth < 127; ++depth) deep += "recurse ";
  CHECK_THAT(warnings_on(PerfRun().runs(200, deep)), has("lack their outer callers"));
  CHECK_THAT(report_on(DotnetRun().stays(1, 0, 200, "Microsoft.DotNet.Cli.Program.Main")).warnings(),
             has("the .NET SDK") && has("--children"));
}

}  // namespace t2s::test
