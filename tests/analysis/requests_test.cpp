// The table of requests, and the finding that they await.
#include "reported.hpp"
#include "support/async_run.hpp"

namespace t2s::test {
namespace {

// Load awaits for `waiting` milliseconds, and then hashes for 10 on a thread that does nothing else.
void add_request(AsyncRun& run, std::uint32_t id, std::string_view path, unsigned start, unsigned waiting) {
  run.at(1, start).starts_request(id, path).awaits(id + 2, id + 3, "pool;resume;Serve*;Load*");
  run.awaits(id + 1, id + 2, "pool;resume;Serve*").in(0);
  run.at(id, start + waiting).wakes_from(id + 3).in(id).runs("pool;resume;Load*;Hash", 10);
  run.wakes_from(id + 2).in(id).stops_request().returns_from(id + 2).returns_from(id + 3).in(0).runs("pool", 1);
}

}  // namespace

TEST_CASE("requests that await are a finding, and their parts add up to their time", "[report]") {
  AsyncRun run;
  add_request(run, 10, "/stock/1", 0, 190);
  add_request(run, 20, "/stock/2", 300, 290);
  add_request(run, 30, "/stock/3", 700, 990);
  add_request(run, 40, "/ping", 1800, 0);
  const Reported report = report_on(run.trace());
  CHECK(report.kinds() == Names{"awaiting", "hot-code"});
  CHECK(report.frames("awaiting") == Names{"A.Load"});
  CHECK_THAT(report.text("awaiting"), has("of their 1.51 s awaiting: 1.47 s in A.Load, under GET /stock/{id}"));
  CHECK(report.json.at("hot_path").at(0) == "GET /stock/{id}");
  CHECK(report.json.at("requests").size() == 2);
  const nlohmann::json& stock = report.json.at("requests").at(0);
  const auto milliseconds = [&](const char* key) { return (stock.at(key).get<std::int64_t>() + 500'000) / 1'000'000; };
  CHECK(stock.at("name") == "GET /stock/{id}");
  CHECK(stock.at("count") == 3);
  CHECK(milliseconds("total_ns") == 1500);
  CHECK(milliseconds("median_ns") == 300);
  CHECK(milliseconds("max_ns") == 1000);
  CHECK(milliseconds("running_ns") == 30);
  CHECK(milliseconds("blocked_ns") == 0);
  CHECK(milliseconds("awaiting_ns") == 1470);
}

TEST_CASE("awaits outside a request are a remark on a program that does little else", "[report]") {
  AsyncRun run;
  run.at(1, 0).runs("Main*;Load*", 5).awaits(2, 3, "Main*;Load*").awaits(1, 2, "Main*");
  run.at(2, 1000).wakes_from(3).runs("pool;resume;Load*;Hash", 5).wakes_from(2).returns_from(2).returns_from(3);
  const Reported report = report_on(run.trace());
  CHECK(report.kinds() == Names{"hot-code"});
  CHECK_THAT(report.warnings(), has("Tasks were awaiting meanwhile: 100.0% in A.Load"));
}

TEST_CASE("requests that mostly run are no finding", "[report]") {
  AsyncRun run;
  for (unsigned number = 0; number < 120; ++number) add_request(run, 10 + 10 * number, "/cart", 20 * number, 1);
  run.at(1, 2400).starts_request(5000, "/cart").runs("pool;resume;Serve*", 1);
  const Reported report = report_on(run.trace());
  CHECK(report.kinds() == Names{"hot-code"});
  CHECK(report.json.at("requests").at(0).at("count") == 121);
  CHECK(report.json.at("requests").at(0).at("unfinished") == 1);
}

}  // namespace t2s::test
