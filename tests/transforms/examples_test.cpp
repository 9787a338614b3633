#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/transforms/repair.hpp"

namespace t2s::test {
namespace {

std::string reshaped(const std::string& folded, const std::string& options) {
  Sandbox box;
  box.write("in", folded);
  const Ran ran = box.run("t2s in -q --format folded -o - " + options);
  return ran.out + ran.err;
}

const std::string calls = "A;B;C;B;D 1\nA;C 10\nA;B 100\n";
const std::string libraries = "app!main;lib!a;lib!b;app!cb;lib!c 1\n";

}  // namespace

TEST_CASE("filters keep or drop whole samples", "[transforms]") {
  CHECK(reshaped(calls, "--include b") == "A;B 100\nA;B;C;B;D 1\n");
  CHECK(reshaped(calls, "--include b --include c") == "A;B;C;B;D 1\n");
  CHECK(reshaped(calls, "--exclude d --exclude-leaf b") == "A;C 10\n");
  CHECK(reshaped(calls, "--focus b") == "B 100\nB;C;B;D 1\n");
  CHECK_THAT(reshaped(calls, "--exclude nothing"), has("A;C 10\n") && has("--exclude 'nothing' matches no frame"));
  CHECK_THAT(reshaped(calls, "--exclude a"), has("leave no samples. The heaviest functions are B, C, D"));
}

TEST_CASE("folding, collapsing and inverting keep the total", "[transforms]") {
  CHECK(reshaped(calls, "--fold b") == "A 100\nA;C 10\nA;C;D 1\n");
  CHECK(reshaped(calls, "--fold 'a|b'") == "A 100\nC 10\nC;D 1\n");
  CHECK(reshaped("A;A;A 1\nA;B;A;B;C 2\n", "--collapse-recursion") == "A 1\nA;B;C 2\n");
  CHECK(reshaped(calls, "--invert") == "B;A 100\nC;A 10\nD;B;C;B;A 1\n");
  CHECK(reshaped(calls + "Z 1\n", "--min-percent 5") == "A;B 101\nA;C 10\n[small] 1\n");
}

TEST_CASE("groups follow PerfView's rules", "[transforms]") {
  CHECK(reshaped(libraries, "--group 'lib!->L'") == "app!main;L;app!cb;L 1\n");
  CHECK(reshaped(libraries, "--group 'lib!=>L'") == "app!main;L <<lib!a>>;app!cb;L <<lib!c>> 1\n");
  CHECK(reshaped(libraries, R"(--group 'lib!b->' --group '^(\w+)!->in $1' --group 'in app->mine')") ==
        "mine;in lib;lib!b;mine;in lib 1\n");
  CHECK(reshaped(libraries, "--group 'lib!->L' --fold '^L$' --include 'lib!c'") == "app!main;app!cb 1\n");
  CHECK(reshaped(libraries, "--preset modules") == "module app;module lib;module app;module lib 1\n");
  CHECK(reshaped("App!M;System.Linq!Sort;ntdll!x;App!Key 1\n", "--preset my-code") ==
        "App!M;OTHER <<System.Linq!Sort>>;App!Key 1\n");
}

TEST_CASE("PerfView's lists can be pasted", "[transforms]") {
  const std::string perfview = "--pattern-syntax perfview ";
  CHECK(reshaped(libraries, perfview + "--group '[group module entries] {%}!=>module $1'") ==
        "module app <<app!main>>;module lib <<lib!a>>;module app <<app!cb>>;module lib <<lib!c>> 1\n");
  CHECK(reshaped("a.b(x);axb;c 1\n", perfview + "--fold 'a.b(; @^c$'") == "axb 1\n");
  CHECK(reshaped("[x];a 1\nb 1\n", perfview + "--include '^[x]*|z' --include '[x]'") == "[x];a 1\n");
  Sandbox box;
  box.write("t", nettrace_specimen());
  CHECK(box.run("t2s t -o - " + perfview + "--group 'Thread -> AllThreads'").out ==
        box.run("t2s t -o - --all-threads").out);
}

TEST_CASE("a window trims the samples that cross its edges", "[transforms]") {
  CHECK(reshaped(nettrace_specimen(), "--thread 1 --from 3.5ms --to 4.25ms") ==
        "T.Main;T.Work 250000\nT.Main;dynamicClass.Made 500000\n");
  CHECK(reshaped(nettrace_specimen(), "--thread 2 --from 3.5ms --count-samples") == "T.Main;?!? 3\n");
  CHECK_THAT(reshaped(nettrace_specimen(), "--from 1s"), has("The samples end at 7.00 ms"));
  CHECK_THAT(reshaped(calls, "--to 1s"), has("no clock"));
  CHECK_THAT(reshaped(calls, "--cpu 0"), has("no CPU numbers"));
  CHECK(reshaped(nettrace_specimen(), "--thread 2 --from 5ms --to 6ms --from 1ms --to 2.5ms --from 2ms --to 3ms") ==
        "T.Main;?!? 3000000\n");
  CHECK_THAT(reshaped(nettrace_specimen(), "--cpu 1"), has("no CPU numbers"));
}

TEST_CASE("windows that adjoin add up, in weight and in samples", "[transforms]") {
  std::string trace;
  for (int tick = 0; tick < 4; ++tick)
    trace += formatted("a 1 {0}.0: 700000000 cpu-clock:\n\t1 f\n\na 1 {0}.0: 5 page-faults:\n\t1 f\n\n", tick);
  for (const std::string options : {"", "--count-samples", "--metric page-faults"}) {
    const auto total = [&](const std::string& window) {
      return total_of(parse_folded(reshaped(trace, options + window)));
    };
    for (const std::string edge : {"1s", "1.5s", "1.7s", "3s"}) {
      CAPTURE(options, edge);
      CHECK(total(" --to " + edge) + total(" --from " + edge) == total(""));
    }
  }
  CHECK(reshaped(trace, "--metric page-faults --to 1s") == "f 5\n");
}

TEST_CASE("my-functions keeps only the application's frames, and --my-code says which those are", "[transforms]") {
  const std::string stacks =
      "ntdll!start;App!M;System.Linq!Sort;App!Key;Json!Write;ntdll!x 1\nntdll!start;[waiting] 2\n";
  CHECK(reshaped(stacks, "--preset my-functions") == "App!M;App!Key;Json!Write 1\nOTHER 2\n");
  CHECK(reshaped(stacks, "--preset my-functions --my-code '^App!'") == "App!M;App!Key 1\nOTHER 2\n");
  CHECK(reshaped(stacks, "--preset my-functions --my-code Linq --my-code '!M$'") ==
        "App!M;System.Linq!Sort 1\nOTHER 2\n");
  CHECK_THAT(reshaped(stacks, "--preset my-code --my-code '^App!'"), has("App!Key;OTHER <<Json!Write>> 1\n"));
  CHECK_THAT(reshaped(stacks, "--my-code nobody"), has("--my-code 'nobody' matches no frame"));
}

TEST_CASE("processes and threads are selected by name or id, and shown on request", "[transforms]") {
  const std::string trace = kernel_nettrace_specimen();
  CHECK(reshaped(trace, "") == "Process tool;main;tool!? 1000000\nProcess web;start_thread;Shop.Cart.Add 2000000\n");
  CHECK(reshaped(trace, "--process TOOL.exe --thread-frames root") == "Thread (201);main;tool!? 1000000\n");
  CHECK(reshaped(trace, "--process 100 --thread-frames leaf") ==
        "start_thread;Shop.Cart.Add;Thread (101, worker) 2000000\n");
  CHECK_THAT(reshaped(trace, "--thread '^wor' --thread 7"),
             has("Add 2000000") && has("--thread '7' matches no thread"));
  CHECK_THAT(reshaped(trace, "--process too"), has("Processes, busiest first: web (100), tool (200)"));
}

TEST_CASE("a wait is known by its function, whatever plumbing it ends in", "[transforms]") {
  const std::string stacks =
      "Main;System.Threading.Monitor.Wait 1\nSystem.Net.Sockets.SocketAsyncEngine.EventLoop;?!? 2\n"
      "System.Net.Sockets.Socket.Receive;System.Net.Sockets.SocketPal.SysReceive;Interop+Sys.ReceiveMessage 4\n"
      "System.Net.Sockets.Socket.ReceiveAsync;Interop+Sys.ReceiveMessage 8\nSystem.Threading.Monitor.Wait;Callback "
      "16\nMain;[waiting] 32\n";
  CHECK(total_of(parse_folded(reshaped(stacks, "--no-waits"))) == 8 + 16);
  // Mono puts a dot before a nested type.
  const std::string mono =
      "System.Threading.LowLevelMonitor.WaitCore;Interop.Sys.LowLevelMonitor_TimedWait 4\n"
      "System.Net.Sockets.SocketAsyncEngine.EventLoop;Interop.Sys.WaitForSocketEvents 4\nMain;Work 2\n";
  CHECK(reshaped(mono, "--no-waits") == "Main;Work 2\n");
}

TEST_CASE("a cut stack is repaired only where its neighbours allow one way", "[transforms]") {
  const auto repaired = [](const std::vector<std::string>& stacks) {
    StackSource source;
    source.metric_id(wall_time());
    Track& track =
        source.tracks.emplace_back(Track{source.add_thread({source.add_process({}), 1, {}}), MetricId{}, true, {}});
    const StackId cut = source.stacks.child(StackId::root, source.frames.marker(Marker::truncated));
    std::vector<FrameId> frames;
    for (const std::string& text : stacks) {
      source.stacks.frames_of(add_stack(source, text.substr(text.starts_with('~') ? 1 : 0)), frames);
      const StackId stack = source.stacks.extend(text.starts_with('~') ? cut : StackId::root, frames);
      track.runs.push_back({static_cast<Nanos>(track.runs.size()), 1, 1, stack, 1});
    }
    const std::uint64_t count = repair_truncated_stacks(source);
    return std::pair(count, stacks_of(source));
  };
  CHECK(repaired({"M;A;B", "~A;C;D", "~A;C;D", "M"}).second == Stacks{{"M;A;B", 1}, {"M;A;C;D", 2}, {"M", 1}});
  CHECK(repaired({"M;A", "~A;C", "N;A"}).first == 0);
  CHECK(repaired({"M;A", "~A;A;A"}).first == 0);
  CHECK(repaired({"M;B", "~A;C"}).first == 0);
}

}  // namespace t2s::test
