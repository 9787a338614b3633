// Logical stacks, requests and latency, from the task events of nettrace and ETL files.
#include <nlohmann/json.hpp>
#include <set>

#include "support/async_run.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

using Form = AsyncRun::Form;

// Without the names of types, and in milliseconds if the metric is a time.
Stacks logical_stacks(const std::string& trace, const std::string& metric = {}) {
  Options options = with_metric(metric);
  options.format = "folded";
  options.reshaping.view = View::readable;
  Stacks stacks;
  for (const auto& [stack, weight] : parse_folded(convert_bytes(trace, options))) {
    const std::string name = replace_all(replace_all(replace_all(stack, "A.", ""), "ntdll!?;", ""), "_", " ");
    stacks[name] += metric == "exceptions" ? weight * ms : weight;
  }
  for (auto& [stack, weight] : stacks) weight = (weight + ms / 2) / ms;
  std::erase_if(stacks, [](const auto& entry) { return entry.second == 0; });
  return stacks;
}

Stacks latency_of(const std::string& trace) { return logical_stacks(trace, "latency"); }

// A sample lasts until its thread's next, so these tests ask only where the samples went.
std::set<std::string> places_in(const std::string& trace) {
  std::set<std::string> places;
  for (const auto& entry : logical_stacks(trace)) places.insert(entry.first);
  return places;
}
using Places = std::set<std::string>;

Form any_form() {
  return GENERATE(Form::nettrace, Form::plain_nettrace, Form::nettrace_6, Form::etl, Form::self_describing_etl);
}

// Serve (id + 1) awaits Order (id + 2), which awaits Load (id + 3), which awaits a delay (id + 4).
AsyncRun& begin_order(AsyncRun& run, std::uint32_t id, std::string_view path) {
  run.starts_request(id, path).awaits(id + 3, id + 4, "pool;resume;Serve*;Order*;Load*");
  return run.awaits(id + 2, id + 3, "pool;resume;Serve*;Order*").awaits(id + 1, id + 2, "pool;resume;Serve*").in(0);
}

// The server's loop is resumed on top of the handler.
AsyncRun& end_request(AsyncRun& run, std::uint32_t id) {
  return run.wakes_from(id + 2).in(id).stops_request().returns_from(id + 2);
}

AsyncRun& end_order(AsyncRun& run, std::uint32_t id) {
  run.wakes_from(id + 4).in(id).runs("pool;resume;Load*;Hash", 10).throws("pool;resume;Load*;Parse");
  run.wakes_from(id + 3).runs("pool;resume;Load*;resume;Order*;Format", 4);
  return end_request(run, id).returns_from(id + 3).returns_from(id + 4);
}

// The request 10, in which Serve (11) awaits Order (12), and that awaits the task 13.
AsyncRun& awaits_in_order(AsyncRun& run) {
  return run.awaits(12, 13, "pool;resume;Serve*;Order*").awaits(11, 12, "pool;resume;Serve*").in(0);
}

AsyncRun two_orders() {
  AsyncRun run;
  begin_order(run.at(1, 0), 10, "/orders/17?key=secret");
  begin_order(run.at(1, 5), 20, "/cart");
  end_order(run.at(2, 50), 20);
  end_order(run.at(2, 100), 10);
  return run;
}

}  // namespace

TEST_CASE("samples, exceptions and latency go under their awaiting methods and their own request", "[async]") {
  const std::string trace = two_orders().trace(any_form());
  CHECK(places_in(trace) == Places{"GET /cart;Serve;Order;Load;Hash", "GET /cart;Serve;Order;Format",
                                   "GET /orders/{id};Serve;Order;Load;Hash", "GET /orders/{id};Serve;Order;Format"});
  CHECK(logical_stacks(trace, "exceptions") ==
        Stacks{{"GET /cart;Serve;Order;Load;Parse;Oops", 1}, {"GET /orders/{id};Serve;Order;Load;Parse;Oops", 1}});
  CHECK(latency_of(trace) == Stacks{{"GET /cart;Serve;Order;Load;[awaiting]", 45},
                                    {"GET /cart;Serve;Order;Load;Hash", 10},
                                    {"GET /cart;Serve;Order;Format", 4},
                                    {"GET /orders/{id};Serve;Order;Load;[awaiting]", 100},
                                    {"GET /orders/{id};Serve;Order;Load;Hash", 10},
                                    {"GET /orders/{id};Serve;Order;Format", 4}});
}

TEST_CASE("the raw view has no logical stacks, and the same total", "[async]") {
  const std::string trace = two_orders().trace(any_form());
  Options options;
  options.format = "folded";
  const auto total = [&] {
    Weight sum = 0;
    for (const auto& entry : parse_folded(convert_bytes(trace, options))) sum += entry.second;
    return sum;
  };
  CHECK_THAT(convert_bytes(trace, options), has("MoveNext") && !has("GET") && !has("Serve"));
  const Weight raw = total();
  options.reshaping.view = View::readable;
  CHECK(total() == raw);
}

TEST_CASE("Task.Run goes under its caller, also when its delegate is async", "[async]") {
  AsyncRun run;
  run.at(1, 0).starts_request(10, "/a").schedules(14, "pool;resume;Serve*;Order*;System.Threading.Tasks.Task.Run");
  awaits_in_order(run);
  run.at(2, 5)
      .starts_task(14)
      .in(10)
      .runs("pool;task;Job*;Hash", 10)
      .awaits(15, 16, "pool;task;Job*")
      .completes_task(14);
  run.at(3, 50).wakes_from(16).in(10).runs("pool;resume;Job*;Format", 6).wakes_from(13);
  end_request(run, 10).returns_from(13).returns_from(16);
  CHECK(latency_of(run.trace(any_form())) == Stacks{{"GET /a;Serve;Order;[awaiting]", 5},
                                                    {"GET /a;Serve;Order;Job;Hash", 10},
                                                    {"GET /a;Serve;Order;Job;[awaiting]", 35},
                                                    {"GET /a;Serve;Order;Job;Format", 6}});
}

TEST_CASE("the tasks of a WhenAll share the time, and the loser of a WhenAny gets none", "[async]") {
  const bool waits_for_all = GENERATE(true, false);
  AsyncRun run;
  run.at(1, 0).starts_request(10, "/a").awaits(14, 24, "pool;resume;Serve*;Order*;Quick*");
  awaits_in_order(run.awaits(15, 25, "pool;resume;Serve*;Order*;Slow*"));
  run.at(2, 40).wakes_from(24);
  if (!waits_for_all) end_request(run.wakes_from(13), 10).returns_from(13);
  run.returns_from(24).at(2, 100).wakes_from(25);
  if (waits_for_all) end_request(run.wakes_from(13), 10).returns_from(13);
  CHECK(latency_of(run.returns_from(25).trace()) ==
        (waits_for_all ? Stacks{{"GET /a;Serve;Order;Quick;[awaiting]", 20}, {"GET /a;Serve;Order;Slow;[awaiting]", 80}}
                       : Stacks{{"GET /a;Serve;Order;Quick;[awaiting]", 40}}));
}

TEST_CASE("work that is never awaited stays under its request, and adds nothing to its latency", "[async]") {
  AsyncRun run;
  awaits_in_order(run.at(1, 0).starts_request(10, "/a").awaits(14, 24, "pool;resume;Serve*;Order*;Audit*"));
  end_request(run.at(2, 30).wakes_from(13), 10).returns_from(13);
  run.at(2, 50).wakes_from(24).awaits(14, 25, "pool;resume;Audit*").returns_from(24);
  run.at(3, 70).wakes_from(25).runs("pool;resume;Audit*;Write", 5).throws("pool;resume;Audit*").returns_from(25);
  const std::string trace = run.trace(any_form());
  CHECK(places_in(trace) == Places{"GET /a;Serve;Order;Audit;Write"});
  CHECK(logical_stacks(trace, "exceptions") == Stacks{{"GET /a;Serve;Order;Audit;Oops", 1}});
  CHECK(latency_of(trace) == Stacks{{"GET /a;Serve;Order;[awaiting]", 30}});
}

TEST_CASE("a timer's callback goes under the code that set it, and what its thread does next does not", "[async]") {
  AsyncRun run;
  awaits_in_order(
      run.at(1, 0).starts_request(10, "/a").sets_timer(7, "pool;resume;Serve*;Order*;System.Threading.Timer.Change"));
  run.at(2, 50).fires_timer(7).runs("pool;timer;Tick", 3).runs("pool;Other", 3);
  CHECK(places_in(run.trace(any_form())) == Places{"GET /a;Serve;Order;Tick", "Other"});
}

TEST_CASE("an async stream's producer and consumer each keep their own callers", "[async]") {
  AsyncRun run;
  run.at(1, 0).starts_request(10, "/a").awaits(13, 20, "pool;resume;Serve*;Order*;Rows*");
  run.awaits(11, 12, "pool;resume;Serve*").in(0);
  // The consumer awaits no task, so it is resumed with no event.
  for (std::uint32_t turn = 0; turn < 2; ++turn) {
    run.at(2, 20 + 30 * turn).wakes_from(20 + turn).in(10).runs("pool;resume;Rows*;Read", 4);
    run.runs("pool;resume;Rows*;resume;Order*;Show", 6);
    turn == 0 ? run.awaits(13, 21, "pool;resume;Rows*;resume;Order*;Rows*") : end_request(run, 10);
    run.returns_from(20 + turn);
  }
  CHECK(latency_of(run.trace()) == Stacks{{"GET /a;Serve;Order;Rows;[awaiting]", 40},
                                          {"GET /a;Serve;Order;Rows;Read", 9},
                                          {"GET /a;Serve;Order;Show", 11}});
}

TEST_CASE("an await of a ValueTask that logs nothing is followed by the steps of its method", "[async]") {
  AsyncRun run;
  awaits_in_order(run.at(1, 0).starts_request(10, "/a").suspends(13, "pool;resume;Serve*;Order*;Receive*"));
  run.at(2, 30).begins_step(13).runs("pool;resume;Receive*;Parse", 5).ends_step();
  end_request(run.at(3, 60).begins_step(13).wakes_from(13), 10).returns_from(13).ends_step();
  CHECK(latency_of(run.trace(any_form())) ==
        Stacks{{"GET /a;Serve;Order;Receive;[awaiting]", 55}, {"GET /a;Serve;Order;Receive;Parse", 5}});
}

TEST_CASE("a chain does not grow with the turns of a loop", "[async]") {
  AsyncRun yielding;
  yielding.at(1, 0)
      .starts_request(10, "/a")
      .yields(100, "pool;resume;Serve*;Order*")
      .awaits(11, 12, "pool;resume;Serve*");
  for (std::uint32_t turn = 0; turn < 200; ++turn) {
    yielding.at(2 + turn % 2, 1 + 3 * turn).resumes_yield(100 + turn).in(10).runs("pool;resume;Order*;Hash", 2);
    turn < 199 ? yielding.yields(101 + turn, "pool;resume;Order*") : end_request(yielding, 10);
    yielding.returns_from(100 + turn);
  }
  CHECK(latency_of(yielding.trace()) ==
        Stacks{{"GET /a;Serve;Order;Hash", 400}, {"GET /a;Serve;Order;[awaiting]", 200}});

  AsyncRun restarting;
  restarting.at(1, 0).awaits(1000, 2000, "Main;Ping*");
  for (std::uint32_t turn = 0; turn < 200; ++turn) {
    const std::string own = turn % 2 == 0 ? "pool;resume;Ping*" : "pool;resume;Pong*";
    restarting.at(2, 1 + 2 * turn).wakes_from(2000 + turn).runs(own, 1);
    restarting.awaits(1001 + turn, 2001 + turn, own + (turn % 2 == 0 ? ";Pong*" : ";Ping*")).returns_from(2000 + turn);
  }
  CHECK(places_in(restarting.trace()) == Places{"Main;Ping", "Main;Ping;Pong", "Main;Ping;Pong;Ping"});
}

TEST_CASE("a method that yields before its first await of a task keeps that time", "[async]") {
  AsyncRun run;
  run.at(1, 0).starts_request(10, "/a").yields(100, "pool;resume;Serve*;Order*").awaits(11, 12, "pool;resume;Serve*");
  run.at(2, 1).resumes_yield(100).in(10).runs("pool;resume;Order*;Hash", 5).yields(101, "pool;resume;Order*");
  run.returns_from(100).at(3, 7).resumes_yield(101).in(10).runs("pool;resume;Order*;Hash", 5);
  run.awaits(12, 13, "pool;resume;Order*").returns_from(101);
  end_request(run.at(2, 30).wakes_from(13), 10).returns_from(13);
  CHECK(latency_of(run.trace(any_form())) ==
        Stacks{{"GET /a;Serve;Order;Hash", 10}, {"GET /a;Serve;Order;[awaiting]", 20}});
}

TEST_CASE("a request that starts on top of another one does not nest in it", "[async]") {
  AsyncRun run;
  begin_order(run.at(1, 0), 10, "/a");
  run.at(2, 20).wakes_from(14).in(10).starts_request(20, "/b").runs("pool;resume;Load*;resume;Serve*;Hash", 3);
  run.stops_request().in(10).runs("pool;resume;Load*;Format", 2).returns_from(14);
  CHECK(places_in(run.trace()) == Places{"GET /b;Serve;Hash", "GET /a;Serve;Order;Load;Format"});
}

TEST_CASE("an outgoing call is named by its host, and other activities nest in their request", "[async]") {
  AsyncRun run;
  run.at(1, 0).starts_request(10, "/a").starts_query(20, "pool;resume;Serve*;Order*");
  run.starts_call(30, "pool;resume;Serve*;Order*;Send*", "db.example");
  run.awaits(14, 15, "pool;resume;Serve*;Order*;Send*;Socket*").awaits(13, 14, "pool;resume;Serve*;Order*;Send*");
  run.in(20).awaits(12, 13, "pool;resume;Serve*;Order*").in(10).awaits(11, 12, "pool;resume;Serve*");
  run.at(2, 70).wakes_from(15).wakes_from(14).in(30).stops_call(20).wakes_from(13).runs("pool;resume;Order*;Parse", 3);
  end_request(run.stops_query(10, "pool;resume;Order*").runs("pool;resume;Order*;Format", 2), 10);
  CHECK(latency_of(run.trace(any_form())) ==
        Stacks{{"GET /a;Log/Query;Serve;Order;Send;HTTP db.example;[awaiting]", 70},
               {"GET /a;Log/Query;Serve;Order;Parse", 3},
               {"GET /a;Serve;Order;Format", 2}});
}

TEST_CASE("a request that blocks its thread shows where", "[async]") {
  AsyncRun run;
  run.at(1, 0).starts_request(10, "/a").awaits(13, 14, "pool;resume;Serve*;Legacy;Load*");
  run.blocks_for(13, "pool;resume;Serve*;Legacy").runs("pool;resume;Serve*;Legacy;System.Threading.Monitor.Wait", 20);
  run.wakes_from(13).stops_request().at(2, 19).wakes_from(14).returns_from(14);
  const Stacks latency = latency_of(run.trace());
  REQUIRE(latency.size() == 1);
  CHECK_THAT(latency.begin()->first, has("GET /a;Serve;Legacy;") && !has("awaiting"));
  CHECK(latency.begin()->second == 20);
}

TEST_CASE("with no requests, the latency is that of the top-level tasks", "[async]") {
  AsyncRun run;
  run.at(1, 0).awaits(3, 13, "Main;Batch*;Quick*").awaits(4, 14, "Main;Batch*;Slow*").awaits(2, 5, "Main;Batch*");
  run.blocks_for(2, "Main").at(2, 20).wakes_from(13).returns_from(13);
  run.at(2, 60).wakes_from(14).wakes_from(5).runs("pool;resume;Slow*;resume;Batch*;Sum", 5).returns_from(5);
  run.returns_from(14).at(1, 65).wakes_from(2);
  CHECK(latency_of(run.trace(any_form())) ==
        Stacks{{"Main;Batch;Quick;[awaiting]", 10}, {"Main;Batch;Slow;[awaiting]", 50}, {"Main;Batch;Sum", 5}});
}

TEST_CASE("a sample whose link is unknown stays where it was, and is counted", "[async]") {
  AsyncRun run;
  SECTION("the await was before the recording") { run.at(2, 20).wakes_from(14); }
  SECTION("two methods await the same task") {
    begin_order(run.at(1, 0), 10, "/a").starts_request(20, "/b").awaits(23, 14, "pool;resume;Serve*;Order*;Load*");
    run.at(2, 20).wakes_from(14);
  }
  SECTION("the thread has lost events") {
    begin_order(run.at(1, 0), 10, "/a").at(2, 10).wakes_from(14).loses_events().at(2, 20);
  }
  SECTION("some other method was resumed with no event") {
    run.at(1, 0).starts_request(10, "/a").awaits(13, 14, "pool;resume;Serve*;Other*").at(2, 20).wakes_from(14);
  }
  Sandbox box;
  box.write("t", run.runs("pool;resume;Load*;Hash", 3).returns_from(14).trace());
  CHECK(places_in(box.read("t")) == Places{"Load;Hash"});
  CHECK_THAT(box.run("t2s t --view readable -o o.json").err, has("was left where it ran: 3 samples"));
}

TEST_CASE("a request that is cut off at either end gives what the trace has of it", "[async]") {
  AsyncRun run;
  end_order(run.at(2, 0), 20);
  begin_order(run.at(1, 20), 10, "/hangs").at(3, 99).runs("Main", 1);
  SECTION("one that never ends lasts to the end of the trace") {
    CHECK(latency_of(run.trace()) == Stacks{{"GET /hangs;Serve;Order;Load;[awaiting]", 81}});
  }
  SECTION("unless its end may have been lost") {
    run.at(4, 30).wakes_from(14).in(10).awaits(13, 15, "pool;resume;Load*").loses_events().at(4, 90).returns_from(99);
    CHECK(latency_of(run.trace()) == Stacks{{"GET /hangs;Serve;Order;Load;[awaiting]", 10}});
  }
}

TEST_CASE("a trace that lacks the events gets one line on what to record", "[async]") {
  Sandbox box;
  box.write("none", AsyncRun().runs("pool;resume;Load*;Hash", 3).trace());
  CHECK_THAT(box.run("t2s none -o o.html").err, has("lack their callers in 3 samples") && has("--events async"));
  const Ran refused = box.run("t2s none --metric latency -o o.json");
  CHECK(refused.status != 0);
  CHECK_THAT(refused.err, has("--events async"));

  AsyncRun requests;
  requests.starts_request(10, "/a").runs("pool;resume;Serve*;Hash", 4).runs("pool;Other", 2);
  box.write("requests", requests.at(2, 30).in(10).stops_request().trace());
  CHECK(latency_of(box.read("requests")) == Stacks{{"GET /a;Serve;Hash", 5}, {"GET /a;[untraced]", 26}});
  CHECK_THAT(box.run("t2s top requests --metric latency").err, has("[untraced]; record with"));

  box.write("no-ids", AsyncRun().starts_request(0, "/a").runs("Serve*", 1).stops_request().trace());
  CHECK_THAT(box.run("t2s no-ids -o o.html").err, has("1 request cannot be followed"));
}

TEST_CASE("the timeline has requests and instants, and their fields only if asked", "[async]") {
  AsyncRun run = two_orders();
  Sandbox box;
  box.write("t", run.at(1, 7).logs("a \"password\"").trace(any_form()));
  const std::string plain = box.succeed("t2s t --format chromium -o -");
  CHECK_THAT(plain, has("GET /orders/{id}") && has("Log/Note") && !has("password") && !has("secret"));
  const auto events =
      nlohmann::json::parse(box.succeed("t2s t --format chromium --event-payloads -o -"))["traceEvents"];
  const auto note = std::find_if(events.begin(), events.end(), [](const auto& at) { return at["name"] == "Log/Note"; });
  REQUIRE(note != events.end());
  CHECK((*note)["args"]["message"] == "a \"password\"");
}

TEST_CASE("a stored readable profile equals its trace, on either side of a diff", "[async]") {
  Sandbox box;
  box.write("t", two_orders().trace());
  box.succeed("t2s t --view readable -o wall.json; t2s t --metric latency -o latency.json");
  for (const std::string sides : {"t wall.json", "wall.json t"}) {
    // Each line has a stack and both its weights.
    const Stacks lines = parse_folded(box.succeed(formatted("t2s diff {} --format folded -o -", sides)));
    CHECK(lines.size() == 4);
    for (const auto& [start, weight] : lines) CHECK(start.ends_with(formatted(" {}", weight)));
  }
  CHECK(box.succeed("t2s latency.json --format folded -o -") ==
        box.succeed("t2s t --metric latency --format folded -o -"));
  CHECK_THAT(box.succeed("t2s info t"), has("latency"));
}

TEST_CASE("task events with no stacks and no samples still give latency", "[async]") {
  AsyncRun run;
  run.at(1, 0).schedules(5, "").at(2, 3).starts_task(5).at(2, 10).completes_task(5);
  Sandbox box;
  box.write("t", run.trace(any_form()));
  CHECK(latency_of(box.read("t")) == Stacks{{"[no stack];[awaiting]", 3}, {"[no stack]", 7}});
  const Ran info = box.run("t2s info t --json");
  CHECK(nlohmann::json::parse(info.out)["metrics"].empty());
  CHECK(nlohmann::json::parse(info.out)["duration_ns"] == 0);
  CHECK_THAT(info.err, has("does have: latency"));
}

TEST_CASE("a window keeps the latency that lies in it", "[async]") {
  Sandbox box;
  box.write("t", two_orders().trace());
  const auto top = nlohmann::json::parse(box.succeed("t2s top t --metric latency --from 10ms --to 40ms --json"));
  CHECK(top["total"] == 60 * ms);
  CHECK(nlohmann::json::parse(box.succeed("t2s t --metric latency --from 10ms -o -"))["profiles"].size() == 1);
}

TEST_CASE("a request with more spans than are kept at once still adds up", "[async]") {
  AsyncRun run;
  run.at(1, 0)
      .starts_request(10, "/a")
      .awaits(12, 1000, "pool;resume;Serve*;Order*")
      .awaits(11, 12, "pool;resume;Serve*");
  constexpr std::uint32_t turns = 51'000;
  for (std::uint32_t turn = 0; turn < turns; ++turn) {
    run.at(2, 1 + 2 * turn).in(10).wakes_from(1000 + turn).at(2, 2 + 2 * turn);
    turn + 1 < turns ? run.awaits(12, 1001 + turn, "pool;resume;Order*") : end_request(run, 10);
    run.returns_from(1000 + turn);
  }
  CHECK(latency_of(run.trace(GENERATE(Form::nettrace, Form::etl))) ==
        Stacks{{"GET /a;Serve;Order", turns}, {"GET /a;Serve;Order;[awaiting]", turns}});
}

}  // namespace t2s::test
