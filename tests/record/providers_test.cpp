#include "trace2speedscope/record/providers.hpp"

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace t2s::test {

using record::Provider;
using Kinds = std::vector<std::string>;

TEST_CASE("--events adds kinds of event, and a metric brings its own", "[record]") {
  CHECK(record::choose_event_kinds({}, "") == Kinds{"gc", "jit", "pool", "locks", "exceptions", "alloc"});
  CHECK(record::choose_event_kinds({"none"}, "") == Kinds{"jit"});
  CHECK(record::choose_event_kinds({"Async, gc", "none,gc"}, "wall") == Kinds{"gc", "jit", "async"});
  CHECK(record::choose_event_kinds({"none"}, "latency") == Kinds{"jit", "async"});
  CHECK(record::choose_event_kinds({"none,alloc"}, "Contention") == Kinds{"jit", "locks", "alloc"});
  CHECK(record::choose_event_kinds({"all"}, "") == Kinds{"gc", "jit", "pool", "locks", "exceptions", "alloc", "async"});
}

TEST_CASE("providers are spelled as dotnet-trace has them", "[record]") {
  CHECK(record::parse_providers("A,B:0x1F,C:ff:verbose, D:*:9,E::2:k=\"a,b:c\";l=1") ==
        std::vector<Provider>{
            {"A", 0, 4}, {"B", 0x1F, 4}, {"C", 0xFF, 5}, {"D", UINT64_MAX, 5}, {"E", 0, 2, "k=\"a,b:c\";l=1"}});
}

TEST_CASE("a provider that is named twice gives the events of both", "[record]") {
  const std::vector<Provider> providers = record::providers_for(
      {"jit", "locks", "async"},
      record::parse_providers("microsoft-windows-dotnetruntime:0x2:3,Mine:1:2:a=1,Mine:4:4:b=2,System.Net.Http:2:0"));
  REQUIRE(providers.size() == 7);
  CHECK(providers[1] == Provider{"Microsoft-Windows-DotNETRuntime", 0x2401A, 5});
  CHECK(providers[2] == Provider{"System.Threading.Tasks.TplEventSource", 0x1FB, 5});
  CHECK(providers[4] == Provider{"System.Net.Http", 3, 0});
  CHECK(providers[6] == Provider{"Mine", 5, 4, "a=1;b=2"});
}

TEST_CASE("bad events and providers are refused before the command starts", "[record]") {
  Sandbox box;
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--events gc,lock", "'lock' is not one of gc, jit, pool, locks"},
           {"--events gc,,jit", "'' is not one of"},
           {"--metric cpu", "cannot measure 'cpu'"},
           {"--providers A,:1", "has no name"},
           {"--providers A:0xZ", "keywords '0xZ'"},
           {"--providers A:1:loud", "level 'loud'"},
           {"--providers " + std::string(40'000, 'A'), "at most 64 kB"}}) {
    const Ran ran = box.run("t2s record " + options + " -- touch started");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has(message));
  }
  CHECK(box.names().empty());
}

}  // namespace t2s::test
