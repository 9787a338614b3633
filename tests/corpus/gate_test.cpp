// `check` on repeated real runs whose truth is known, from two overloaded cores.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

// Each side is some patterns of the shell, without the files' endings.
nlohmann::json check_gate_runs(const std::string& folder, const std::string& before, const std::string& after) {
  Sandbox box;
  for (const auto& [side, patterns] : {std::pair("old", before), std::pair("new", after)})
    box.succeed(formatted("mkdir {0}; for p in {1}; do cp '{2}'/$p.*.gz {0}; done", side, patterns, folder));
  const Ran ran = box.run("t2s check old new --json");
  nlohmann::json result = nlohmann::json::parse(ran.out);
  CHECK(ran.status == (result["verdict"] == "regression" ? 3 : 0));
  return result;
}

std::string gate_culprit(const nlohmann::json& result) {
  if (result["verdict"] != "regression") return "no regression";
  return result["grew_alike"] == true ? "everything" : result["rows"][0]["name"].get<std::string>();
}

}  // namespace

TEST_CASE("check finds the planted regressions of a native program, and no others", "[corpus]") {
  const std::optional<std::string> folder = corpus_path("gate/native");
  if (!folder) return;
  CHECK(gate_culprit(check_gate_runs(*folder, "base same*", "hot*")) == "hash_all");
  CHECK(gate_culprit(check_gate_runs(*folder, "base same*", "sort*")) == "sort_all");
  CHECK(gate_culprit(check_gate_runs(*folder, "base same*", "even*")) == "everything");
  CHECK(gate_culprit(check_gate_runs(*folder, "dom0", "dom[12]")) == "hash_all");
  CHECK(check_gate_runs(*folder, "base same*", "faster*")["verdict"] == "pass");
  CHECK(check_gate_runs(*folder, "sp0", "sp1")["rows"][0]["name"] == "validate");
  for (const auto& [first, second] :
       {std::pair("base same[1-4]", "same[5-9] same10"), std::pair("sq[0-4]", "sq[5-9] sq10"), std::pair("sq3", "sq8"),
        std::pair("node-before", "node-comment-added")}) {
    CHECK(gate_culprit(check_gate_runs(*folder, first, second)) == "no regression");
    CHECK(gate_culprit(check_gate_runs(*folder, second, first)) == "no regression");
  }
}

TEST_CASE("check finds a .NET method that grew, though the wall time of a run varies twofold", "[corpus]") {
  const std::optional<std::string> folder = corpus_path("gate/dotnet");
  if (!folder) return;
  CHECK(gate_culprit(check_gate_runs(*folder, "base same*", "ser*")) == "Stages.Serialize");
  CHECK(check_gate_runs(*folder, "base same*", "all*")["verdict"] != "pass");
  for (const auto& [first, second] : {std::pair("base same[1-4]", "same[5-9] same10"), std::pair("renumA", "renumB")}) {
    CHECK(gate_culprit(check_gate_runs(*folder, first, second)) == "no regression");
    CHECK(gate_culprit(check_gate_runs(*folder, second, first)) == "no regression");
  }
  CHECK(gate_culprit(check_gate_runs(*folder, "ser*", "base same*")) == "no regression");
}

}  // namespace t2s::test
