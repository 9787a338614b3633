// `report` on real recordings whose cause is known. Counts and times are TraceEvent's, or the program's own.
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/reported.hpp"

namespace t2s::test {
namespace {

std::optional<Reported> report_on_corpus(const std::string& name) {
  const std::optional<std::string> path = corpus_path(name);
  return path ? std::optional(report_on_file(*path)) : std::nullopt;
}

bool is_within_5_percent(const nlohmann::json& nanos, double milliseconds) {
  return std::abs(nanos.get<double>() / 1e6 - milliseconds) <= 0.05 * milliseconds;
}

}  // namespace

TEST_CASE("each planted cause is the first finding", "[corpus]") {
  const std::vector<Names> cases{
      {"cpu.nettrace", "hot-code", "Shop.Pricing.Hash"},
      {"cputpl.nettrace", "awaiting", "Shop.Warehouse.QueryAsync"},
      {"cpureq.nettrace", "hot-code", "Shop.Pricing.Hash"},
      {"starve.nettrace", "starvation"},
      {"starveev.nettrace", "starvation"},
      {"gcev.nettrace", "gc", "Shop.Api.MakeBuffer"},
      {"lock.nettrace", "lock", "Shop.Api.Flush"},
      {"throw.nettrace", "exceptions", "Shop.Api.ParseRowAsync"},
      {"jit.nettrace", "jit", "Shop.Rules.Build"},
      {"spin.nettrace", "hot-code", "P.FlagSpin"},
      {"names.nettrace", "hot-code", "Acme.Billing.B.Burn"},
      {"make.perf.txt", "hot-code"},
      {"orders.srcline.perf.txt", "hot-code", "shop::run"},
      {"words.rust-v0.perf.txt", "hot-code", "<words::Mixer as words::Stage>::go"},
  };
  for (const Names& row : cases) {
    CAPTURE(row);
    const auto report = report_on_corpus("causes/" + row[0] + ".gz");
    if (!report) return;
    CHECK(report->kinds().at(0) == row[1]);
    if (row.size() > 2) CHECK(report->frames(row[1]).at(0) == row[2]);
    CHECK_THAT(report->json.at("findings").dump() + report->json.at("functions").dump(), !has("NativeBlock"));
  }
}

TEST_CASE("a service's requests have the client's counts and TraceEvent's times", "[corpus]") {
  const auto report = report_on_corpus("causes/cputpl.nettrace.gz");
  if (!report) return;
  CHECK(report->kinds() == Names{"awaiting", "hot-code"});
  CHECK(report->frames("hot-code").at(0) == "Shop.Pricing.Hash");
  std::map<std::string, nlohmann::json> rows;
  for (const nlohmann::json& row : report->json.at("requests")) rows[row.at("name")] = row;
  for (const auto& [name, count, mean] :
       {std::tuple("GET /quote", 23, 103), std::tuple("GET /cart", 23, 37), std::tuple("GET /stock", 84, 329)}) {
    CAPTURE(name);
    CHECK(rows.at(name).at("count") == count);
    CHECK(is_within_5_percent(rows.at(name).at("total_ns"), count * mean));
  }
  CHECK(rows.at("GET /stock").at("awaiting_ns").get<double>() >
        0.9 * rows.at("GET /stock").at("total_ns").get<double>());
}

TEST_CASE("context switches give all three causes of a wait", "[corpus]") {
  for (const std::string name : {"every-switch", "context-switches", "dwarf"}) {
    const auto report = report_on_corpus("causes/offcpu-" + name + ".perf.txt.gz");
    if (!report) return;
    CHECK(report->kinds() == Names{"blocked", "lock", "preempted", "hot-code"});
    CHECK(report->frames("preempted").at(0) == "compute");
    // Frame pointers skip the caller of a C library that has none.
    if (name != "dwarf") continue;
    CHECK(report->frames("blocked") == Names{"backoff", "query_db"});
    CHECK(report->frames("lock") == Names{"update_cache"});
  }
}

TEST_CASE("the figures of the runtime's events are TraceEvent's", "[corpus]") {
  if (!corpus_path("causes/gcev.nettrace.gz")) return;
  const auto json_of = [](const std::string& name) { return report_on_file(corpus_path(name).value_or("")).json; };
  const nlohmann::json gc = json_of("causes/gcev.nettrace.gz").at("gc");
  CHECK(gc.at("by_generation") == std::vector{0, 0, 27});
  CHECK(is_within_5_percent(gc.at("pause_ns"), 3220));
  CHECK(is_within_5_percent(gc.at("longest_pause_ns"), 272));
  const nlohmann::json jit = json_of("causes/jit.nettrace.gz").at("jit");
  CHECK(jit.at("methods") == 6188);
  CHECK(is_within_5_percent(jit.at("total_ns"), 2753));
  CHECK(json_of("causes/lock.nettrace.gz").at("locks").at(0).at("waits") == 192);
  const nlohmann::json thrown = json_of("causes/throw.nettrace.gz").at("exceptions").at(0);
  CHECK(thrown.at("throws") == 20'900);
  CHECK(thrown.at("rethrows") == 20'900);

  // The second has two GC/Start events for each of its collections, and one GC/Stop.
  const nlohmann::json win7 = json_of("etl/win7-wow64-ngen.etl.zip");
  const nlohmann::json win8 = json_of("etl/win8-x64-stackkeys.etl.zip");
  CHECK(win7.at("gc").at("count") == 1050);
  CHECK(win7.at("jit").at("methods") == 185);
  CHECK(win8.at("gc").at("count") == 264);
  CHECK(win8.at("jit").at("methods") == 290);
}

TEST_CASE("healthy recordings, and those without the events, raise no finding", "[corpus]") {
  for (const char* name :
       {"nettrace/known-split.nettrace.gz", "nettrace/known-split-all-external.nettrace.gz",
        "nettrace/webapi.nettrace.gz", "nettrace/allocations.nettrace.gz", "nettrace/dynamic-methods.nettrace.gz",
        "nettrace/mixed_managed_external_samples.nettrace.zip", "etl/win8-x64-stackkeys.etl.zip",
        "perf/recorded/shop.default.txt.gz", "causes/cpu.nettrace.gz", "causes/gc.nettrace.gz"}) {
    CAPTURE(name);
    const auto report = report_on_corpus(name);
    if (!report) return;
    CHECK(report->kinds() == Names{"hot-code"});
    if (contains(name, "causes/")) CHECK_THAT(report->warnings(), has("garbage collections") && has("awaits"));
  }
}

}  // namespace t2s::test
