// Each finding on a .NET run that has its cause, and on one that stays just below its threshold or only looks alike.
#include "reported.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

const Names only_hot_code{"hot-code"};
const std::string pool = "System.Threading.ThreadPoolWorkQueue.Dispatch;";
const std::string sleeps = ";System.Threading.Thread.Sleep";
const std::string waits_for_task =
    ";System.Threading.Tasks.Task.InternalWaitCore;System.Threading.ManualResetEventSlim.Wait;System.Threading.Monitor."
    "Wait";
const std::string waits_for_lock = ";System.Threading.Monitor.Enter_Slowpath";
constexpr auto native = DotnetRun::native;

DotnetRun busy_second() { return DotnetRun().stays(1, 0, 1000, "Shop.Main;Shop.Price"); }

// A new thread of the pool blocks every 200 ms.
DotnetRun starving_pool(unsigned threads) {
  const std::string stack = pool + "Shop.Legacy" + waits_for_task;
  DotnetRun run;
  for (unsigned thread = 0; thread < threads; ++thread) run.stays(10 + thread, 200 * thread, 1500, stack, native);
  return run;
}

}  // namespace

TEST_CASE("a healthy program gets hot code and nothing else, whatever its other threads wait for", "[report]") {
  DotnetRun run;
  run.stays(1, 0, 600, "Shop.Main;Shop.Sell;Shop.Price").stays(1, 600, 900, "Shop.Main;Shop.Save;System.IO.File.Copy");
  run.stays(1, 900, 1000, "Shop.Main;Shop.Sell");
  run.stays(2, 0, 1000, "Shop.Start;System.Threading.Thread.Join", native);
  run.stays(3, 0, 1000, "Shop.Prompt;System.Console.ReadLine;System.IO.StdInReader.ReadKey", native);
  run.stays(4, 0, 1000, pool + "Shop.Poll" + sleeps, native);
  run.stays(5, 0, 1000, "Shop.Consume;System.Threading.Monitor.Wait", native);
  for (unsigned time = 0; time < 1000; time += 100)
    run.stays(6, time, time + 99, "Shop.Beat" + sleeps, native).stays(6, time + 99, time + 100, "Shop.Beat");
  const Reported report = report_on(run);
  CHECK(report.kinds() == only_hot_code);
  CHECK(report.frames("hot-code") == Names{"Shop.Price", "Shop.Save"});
  CHECK_THAT(report.text("hot-code"), has("in Shop.Save (100.0% of that in System.IO.File.Copy)"));
  CHECK(report.json.at("hot_path") == Names{"Shop.Main", "Shop.Sell", "Shop.Price"});
  const nlohmann::json& sell = report.json.at("functions").at(2);
  CHECK(sell.at("name") == "Shop.Sell");
  CHECK(sell.at("self") == 100'000'000);
  CHECK(sell.at("total") == 700'000'000);
}

TEST_CASE("workers that hardly ever run count alike, but idle ones beside a busy one do not", "[report]") {
  // Only the first of four workers is ever found running, for that many milliseconds.
  const auto workers = [](unsigned running) {
    DotnetRun run;
    run.stays(1, 0, running, "Shop.Work");
    for (unsigned time = 0; time < 1000; time += 100) {
      const std::string rests = formatted("Shop.{};Shop.Rest{}", time % 200 == 0 ? "Ask" : "Tell", sleeps);
      for (unsigned thread = 1; thread <= 4; ++thread)
        run.stays(thread, std::max(time, thread == 1 ? running : 0), time + 100, "Shop.Work;" + rests, native);
      run.stays(5, time, time + 100, "Shop.Beat;" + rests, native);
    }
    return report_on(run);
  };
  CHECK_THAT(workers(5).text("blocked"), has("blocked for 4.00 s"));
  CHECK_THAT(workers(300).text("blocked"), has("blocked for 700 ms"));
}

TEST_CASE("what a trace cannot show is not recorded, and never zero", "[report]") {
  const Reported report = report_on(busy_second());
  for (const char* section : {"requests", "gc", "jit", "locks", "exceptions"}) CHECK(report.json.at(section).is_null());
  CHECK_THAT(report.warnings(), has("Not recorded") && has("garbage collections") && has("awaits") &&
                                    has("--events gc,jit,pool,locks,exceptions,async"));
}

TEST_CASE("collections are blamed on the allocations that caused them", "[report]") {
  DotnetRun run = busy_second();
  run.collects(1, 100, 400, 2, DotnetRun::large_allocation).collects(1, 500, 800, 2, DotnetRun::large_allocation);
  run.collects(1, 900, 901, 0, DotnetRun::small_allocation);
  run.allocates(1, 99, "Shop.Main;Shop.Buffer", "Byte[]", 4'000'000, true);
  run.allocates(1, 98, "Shop.Main;Shop.Node", "Node", 90'000'000);
  const Reported report = report_on(run);
  CHECK(report.kinds() == Names{"gc", "hot-code"});
  CHECK(report.frames("gc") == Names{"Shop.Buffer"});
  CHECK(report.share("gc") == 0.601);
  CHECK_THAT(report.text("gc"), has("601 ms of 1.00 s") && has("3 collections (2 of them full), 2 caused by large"));
  CHECK(report.json.at("gc") == nlohmann::json::parse(R"(
    {"count": 3, "by_generation": [1, 0, 2], "pause_ns": 601000000, "longest_pause_ns": 300000000})"));

  const Reported slight = report_on(busy_second().collects(1, 100, 190, 2, DotnetRun::large_allocation));
  CHECK(slight.kinds() == only_hot_code);
  CHECK(slight.json.at("gc").at("count") == 1);
}

TEST_CASE("induced collections are blamed on their caller, and need no samples to be found", "[report]") {
  DotnetRun run;
  run.stays(1, 0, 400, "Shop.Main").stays(1, 400, 1000, "Shop.Main;Shop.Tidy;System.GC.Collect", native);
  const Reported report = report_on(run.collects(1, 410, 990, 2, DotnetRun::induced));
  CHECK(report.frames("gc") == Names{"Shop.Tidy"});
  CHECK_THAT(report.text("gc"), has("all caused by calls to GC.Collect"));

  DotnetRun unsampled;
  unsampled.collects(1, 0, 300, 2, DotnetRun::induced).collects(1, 700, 1000, 2, DotnetRun::induced);
  const Reported bare = report_on(unsampled);
  CHECK(bare.kinds() == Names{"gc"});
  CHECK(bare.share("gc") == 0.6);
  CHECK_THAT(bare.warnings(), has("no samples"));
}

TEST_CASE("a collection whose start is logged twice counts once", "[report]") {
  DotnetRun run = busy_second().collects(1, 100, 110, 0, DotnetRun::small_allocation);
  run.event(1, 1, 101, ByteWriter().u32(1).u32(0).u32(0).u32(0).u16(0).u64(0).str());
  CHECK(report_on(run).json.at("gc").at("count") == 1);
}

TEST_CASE("compilations are a finding where the application waits for them", "[report]") {
  const Reported report = report_on(busy_second().compiles(1, 100, 800, "Outer").compiles(1, 200, 300, "Inner"));
  CHECK(report.kinds() == Names{"jit", "hot-code"});
  CHECK(report.frames("jit") == Names{"Shop.Price"});
  CHECK(report.json.at("jit") == nlohmann::json{{"methods", 2}, {"total_ns", 700'000'000}});
  CHECK(report_on(busy_second().compiles(9, 100, 800, "InBackground")).kinds() == only_hot_code);
  CHECK(report_on(busy_second().compiles(1, 0, 400, "AtStart")).kinds() == only_hot_code);
}

TEST_CASE("a lock is blamed on what its holder was doing", "[report]") {
  DotnetRun run;
  run.stays(1, 0, 100, "Shop.Write").stays(1, 100, 700, "Shop.Write;Shop.Flush").stays(1, 700, 1000, "Shop.Write");
  for (const unsigned thread : {2U, 3U}) {
    run.stays(thread, 110, 700, "Shop.Read" + waits_for_lock, native);
    run.contends(thread, 110, 700, "Shop.Read" + waits_for_lock, 1);
  }
  const Reported report = report_on(run);
  CHECK(report.kinds() == Names{"lock", "hot-code"});
  CHECK(report.frames("lock") == Names{"Shop.Flush", "Shop.Read"});
  CHECK(report.json.at("locks") == nlohmann::json::parse(R"(
    [{"waits": 2, "total_ns": 1180000000, "waiters": ["Shop.Read"], "holders": ["Shop.Flush"]}])"));

  const Reported from_stacks = report_on(busy_second().stays(2, 0, 900, "Shop.Read" + waits_for_lock, native));
  CHECK_THAT(from_stacks.text("lock"), has("`record --events locks` shows who held them"));
  CHECK(from_stacks.json.at("locks").is_null());
  CHECK(report_on(busy_second().contends(2, 0, 90, "Shop.Read", 1)).kinds() == only_hot_code);
}

TEST_CASE("exceptions are counted by their first throw, and are a finding by the time that they take", "[report]") {
  const std::string rethrow = "Shop.Import;System.Runtime.ExceptionServices.ExceptionDispatchInfo.Throw";
  const auto throwing_for = [&](unsigned time) {
    DotnetRun run;
    run.stays(1, 0, time, "Shop.Import;Shop.Parse;System.Runtime.EH.DispatchEx");
    run.stays(1, time, 1000, "Shop.Import;System.Runtime.EH.DispatchEx;Shop.Import");
    for (unsigned at = 0; at < 60; at += 2)
      run.throws(1, at, "Shop.Import;Shop.Parse", "FormatException").throws(1, at + 1, rethrow, "FormatException");
    return run;
  };
  const Reported report = report_on(throwing_for(700));
  CHECK(report.kinds() == Names{"exceptions", "hot-code"});
  CHECK(report.frames("exceptions") == Names{"Shop.Parse"});
  CHECK_THAT(report.text("exceptions"), has("took 700 ms. 30 exceptions were thrown, 30 a second"));
  CHECK(report.json.at("exceptions") == nlohmann::json::parse(R"(
    [{"type": "FormatException", "throws": 30, "rethrows": 30, "frames": ["Shop.Parse"]}])"));
  CHECK(report_on(throwing_for(60)).kinds() == only_hot_code);
}

TEST_CASE("starvation takes blocked threads and a pool that grows", "[report]") {
  const Reported from_stacks = report_on(starving_pool(6));
  CHECK(from_stacks.kinds() == Names{"starvation"});
  CHECK(from_stacks.frames("starvation") == Names{"Shop.Legacy"});
  CHECK_THAT(from_stacks.text("starvation"), has("seems starved") && has("from 1 to 6") && has("waiting for tasks"));

  DotnetRun run = starving_pool(6);
  for (unsigned threads = 2; threads <= 6; ++threads)
    run.resizes_pool(200 * threads - 201, threads, DotnetRun::blocking);
  CHECK_THAT(report_on(run).text("starvation"), has("was starved") && has("from 1 to 6, in 5 steps"));

  // A pool that has threads enough, by its own word or by its size.
  CHECK(report_on(starving_pool(6).resizes_pool(5, 8, DotnetRun::climbing)).kinds() == Names{"blocked"});
  CHECK(report_on(starving_pool(2)).kinds() == Names{"blocked"});
  DotnetRun computing;
  for (unsigned thread = 0; thread < 6; ++thread)
    computing.stays(thread + 1, 200 * thread, 1500, pool + "Shop.Price")
        .resizes_pool(200 * thread, thread + 1, DotnetRun::starving);
  CHECK(report_on(computing).kinds() == only_hot_code);
}

TEST_CASE("the waits of the thread that does the work are a finding", "[report]") {
  DotnetRun run;
  run.stays(2, 0, 1000, "Shop.Main;System.Threading.Thread.Join", native);
  for (unsigned time = 0; time < 1000; time += 100) {
    run.stays(1, time, time + 10, "Shop.Work").stays(1, time + 10, time + 60, "Shop.Work;Shop.Retry" + sleeps, native);
    run.stays(1, time + 60, time + 100, "Shop.Work;Shop.Ask;System.Net.Sockets.Socket.Receive;Interop+Sys.Poll",
              native);
  }
  const Reported report = report_on(run);
  CHECK(report.kinds() == Names{"blocked", "hot-code"});
  CHECK(report.share("blocked") == 0.9);
  CHECK_THAT(report.text("blocked"),
             has("500 ms in Shop.Retry, which sleeps; 400 ms in Shop.Ask, which waits for I/O"));
}

TEST_CASE("a program that only waits is said to be idle or to hang", "[report]") {
  const Reported report = report_on(DotnetRun().stays(1, 0, 1000, "Shop.Main;System.Threading.Monitor.Wait", native));
  CHECK(report.kinds().empty());
  CHECK_THAT(report.warnings(), has("idle or hangs") && has("in Shop.Main"));
  DotnetRun resting;
  resting.stays(1, 0, 50, "Shop.Main").stays(2, 0, 1000, "System.Threading.TimerQueue.TimerThread" + sleeps, native);
  CHECK_THAT(report_on(resting).warnings(), has("work for only 50.0 ms of 1.00 s") && has("record it under load"));
}

TEST_CASE("wall time alone never shows that a thread ran", "[report]") {
  const std::string spins = "Shop.Await;System.Threading.SpinWait.SpinOnceCore";
  DotnetRun run = busy_second().stays(2, 0, 1000, "Shop.NativeBlock", native);
  const Reported report = report_on(run);
  CHECK(report.frames("hot-code") == Names{"Shop.Price"});
  CHECK(report.json.at("functions").size() == 1);
  CHECK_THAT(report.warnings(), has("cannot tell work from a wait: 100.0% in Shop.NativeBlock"));
  CHECK(report_on(busy_second().stays(2, 0, 1000, spins)).frames("spinning") == Names{"Shop.Await"});
  CHECK(report_on(busy_second().stays(2, 0, 1000, spins, native)).kinds() == only_hot_code);

  Sandbox box;
  box.write("t", run.nettrace());
  CHECK_THAT(box.run("t2s top t --by thread --no-waits").err, has("(hottest: Shop.Price)") && !has("NativeBlock"));
}

TEST_CASE("a window, a filter and --my-code narrow the report", "[report]") {
  DotnetRun run;
  run.stays(1, 0, 1000, "Shop.Main;Shop.Price").stays(1, 1000, 2000, "Shop.Main;Vendor.Load");
  run.collects(1, 1100, 1900, 2, DotnetRun::induced);
  CHECK(report_on(run).kinds() == Names{"hot-code", "gc"});
  CHECK(report_on(run, "--to 1s").kinds() == only_hot_code);
  CHECK(report_on(run, "--include Price").kinds() == only_hot_code);
  CHECK(report_on(run, "--from 1s").kinds().front() == "gc");
  CHECK(report_on(run, "--from 1s --my-code Shop").frames("gc") == Names{"Shop.Main"});
}

}  // namespace t2s::test
