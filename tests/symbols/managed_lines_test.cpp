// Source lines of .NET code, from the command line.
#include <map>
#include <nlohmann/json.hpp>

#include "loopback_server.hpp"
#include "support/catch.hpp"
#include "support/managed_builders.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// By "file:line", the self and the total weight in milliseconds.
using LineWeights = std::map<std::string, std::pair<Weight, Weight>>;

const LineWeights specimen_lines{{"Program.cs:10", {1, 1}},
                                 {"Program.cs:11", {0, 2}},
                                 {"Program.cs:12", {0, 2}},
                                 {"Work.cs:21", {3, 3}},
                                 {"Work.cs:22", {1, 1}}};
const std::string top_by_line = "t2s top --by line --json in/t ";

LineWeights line_weights(const std::string& report) {
  constexpr Weight millisecond = 1'000'000;
  const nlohmann::json json = nlohmann::json::parse(report);
  LineWeights weights;
  for (const nlohmann::json& row : json.at("rows")) {
    if (!row.contains("line") || row.at("line").is_null()) continue;
    weights[formatted("{}:{}", row.at("file").get<std::string>(), row.at("line").get<int>())] = {
        row.at("self").get<Weight>() / millisecond, row.at("total").get<Weight>() / millisecond};
  }
  return weights;
}

std::string matching_pdb() { return build_portable_pdb(portable_pdb_specimen()); }

std::string pdb_of_other_build() {
  PortablePdbContent content = portable_pdb_specimen();
  content.guid = "another 16 bytes";
  return build_portable_pdb(content);
}

}  // namespace

TEST_CASE("nettrace and ETL give each line its weight, from the rundown or from loads", "[symbols]") {
  ManagedRun run = managed_run_specimen();
  for (const bool is_etl : {false, true}) {
    for (const bool in_rundown : {false, true}) {
      run.in_rundown = in_rundown;
      CAPTURE(run.in_rundown, is_etl);
      Sandbox box;
      box.write("in/t", is_etl ? run.etl() : run.nettrace());
      const std::string raw_without_pdb = box.succeed("t2s in/t -o -");
      box.write("in/App.pdb", matching_pdb());
      CHECK(line_weights(box.succeed(top_by_line)) == specimen_lines);
      CHECK(box.succeed("t2s in/t -o -") == raw_without_pdb);
    }
  }
}

TEST_CASE("each tier of a method has its own map, and an async method the lines of its body", "[symbols]") {
  ManagedRun run;
  run.code = {{0x1000, 1, "Loop", {{0, 0}, {0x20, 8}}},
              {0x2000, 1, "Loop", {{0x20, 0}, {0, 8}}},
              {0x3000, 2, "GetAsync", {{0, 0}, {0x10, 30}}},
              {0x4000, 3, "MoveNext", {{0, 0}, {0x10, 7}, {0x20, 12}, {0x30, 40}}, "T+<GetAsync>d__1"}};
  run.samples = {{0x1024}, {0x2024}, {0x2028}, {0x3014}, {0x4034}};
  Sandbox box;
  box.write("in/App.pdb",
            build_portable_pdb({{"a.cs"}, {{{{0, 5}, {8, 6}}}, {{}, 3}, {{{0, 0}, {7, 30}, {12, 31}, {40, 0}}}}}));
  for (const bool in_rundown : {false, true}) {
    run.in_rundown = in_rundown;
    box.write("in/t", run.nettrace());
    CHECK(line_weights(box.succeed(top_by_line)) ==
          LineWeights{{"a.cs:5", {2, 2}}, {"a.cs:6", {1, 1}}, {"a.cs:30", {1, 1}}, {"a.cs:31", {1, 1}}});
  }
}

TEST_CASE("statements that share an entry of the map are told apart, unless the code is optimised", "[symbols]") {
  ManagedRun run;
  // Lines 5 and 6 share the first entry. Line 7 has no code.
  run.code = {{0x1000, 1, "Main", {{0, 0}, {0x40, 20}, {0x40, 22}, {0x60, 30}}}};
  run.samples = {{0x1008}, {0x1030}, {0x1040}, {0x1050}};
  Sandbox box;
  box.write("in/App.pdb", build_portable_pdb({{"a.cs"}, {{{{0, 5}, {10, 6}, {20, 7}, {22, 8}, {30, 9}}}}}));
  const LineWeights apart{{"a.cs:5", {1, 1}}, {"a.cs:6", {2, 2}}, {"a.cs:8", {1, 1}}};
  const LineWeights together{{"a.cs:5", {3, 3}}, {"a.cs:8", {1, 1}}};
  for (std::uint32_t tier = 0; tier < 8; ++tier) {
    run.code.front().tier = tier;
    run.in_rundown = tier % 2 == 0;
    CAPTURE(tier);
    box.write("in/t", run.nettrace());
    CHECK(line_weights(box.succeed(top_by_line)) == (tier == 1 || tier == 3 || tier == 6 ? apart : together));
  }
}

// A constructor holds the initializers of all the parts of its class.
TEST_CASE("a line in another file than its method's start has that file, without its folder", "[symbols]") {
  ManagedRun run;
  run.code = {{0x1000, 1, ".ctor", {{0, 0}, {0x20, 8}}}};
  run.samples = {{0x1004}, {0x1024}};
  Sandbox box;
  box.write("in/t", run.nettrace());
  box.write("in/App.pdb", build_portable_pdb({{R"(C:\me\a.cs)", R"(C:\me\b.cs)"}, {{{{0, 5}, {8, 5, 2}}}}}));
  CHECK(line_weights(box.succeed(top_by_line)) == LineWeights{{"a.cs:5", {1, 1}}, {"b.cs:5", {1, 1}}});
}

TEST_CASE("a portable PDB is found where it ran, where it was built, inside its assembly, and by --symbols",
          "[symbols]") {
  const std::string in_store = formatted("store/app.pdb/{}FFFFFFFF/app.pdb", to_lower(some_guid_text));
  for (const std::string& path : std::vector<std::string>{"run/App.pdb", "run/App.dll", "obj/App.pdb", "in/App.dll",
                                                          "store/App.pdb", "store/App.dll", in_store}) {
    CAPTURE(path);
    Sandbox box;
    ManagedRun run = managed_run_specimen();
    run.assembly_path = box.path("run/App.dll");
    run.pdb_path = box.path("obj/App.pdb");
    box.write("in/t", run.nettrace());
    // A later build has taken the first place that is searched.
    box.write("run/App.pdb", pdb_of_other_build());
    box.write(path, path.ends_with(".dll") ? build_assembly(matching_pdb()) : matching_pdb());
    const Ran ran = box.run(top_by_line + (path.starts_with("store") ? "--symbols store" : ""));
    CHECK(line_weights(ran.out) == specimen_lines);
    CHECK_THAT(ran.err, !has("warning"));
  }
  Sandbox box;
  box.write("in/t", build_zip({{"t.etl", managed_run_specimen().etl()}, {"symbols/App.pdb", matching_pdb()}}));
  CHECK(line_weights(box.succeed(top_by_line)) == specimen_lines);
}

TEST_CASE("a server is asked for a portable PDB by its id, and its answer is checked before it is cached",
          "[symbols]") {
  Sandbox box;
  box.write("in/t", managed_run_specimen().nettrace());
  LoopbackServer wrong(http(200, pdb_of_other_build()));
  const Ran ran = box.run(top_by_line + "--symbols 'srv*mine*" + wrong.url() + "'");
  CHECK(line_weights(ran.out).empty());
  CHECK_THAT(ran.err, has("another build"));

  LoopbackServer right(http(200, matching_pdb()));
  for (int time = 0; time < 2; ++time)
    CHECK(line_weights(box.succeed(top_by_line + "--symbols 'srv*mine*" + right.url() + "'")) == specimen_lines);
  CHECK(right.requests() == std::vector{formatted("GET /s/app.pdb/{}FFFFFFFF/app.pdb", to_lower(some_guid_text))});
}

TEST_CASE("a portable PDB that does not fit is named in a warning, and gives no line", "[symbols]") {
  PortablePdbContent without_documents = portable_pdb_specimen();
  without_documents.documents.clear();
  for (const auto& [name, bytes, cause] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"App.pdb", pdb_of_other_build(), "another build"},
           {"App.dll", build_assembly(pdb_of_other_build()), "another build"},
           {"App.pdb", matching_pdb().substr(0, 200), "cut off"},
           {"App.pdb", build_pdb(1, {}), "a Windows PDB"},
           {"App.pdb", build_portable_pdb(without_documents), "damaged"}}) {
    CAPTURE(name, cause);
    Sandbox box;
    box.write("in/t", managed_run_specimen().nettrace());
    box.write("in/" + name, bytes);
    const Ran ran = box.run(top_by_line);
    CHECK(line_weights(ran.out).empty());
    CHECK(nlohmann::json::parse(ran.out).at("total") == 5'000'000);
    CHECK_THAT(ran.err, has(name) && has(cause) && !has("no PDB was found"));
  }
}

TEST_CASE("where lines are missing, a warning says what would give them", "[symbols]") {
  Sandbox box;
  const auto warning_for = [&](const ManagedRun& run) {
    box.write("in/t", run.nettrace());
    const Ran ran = box.run(top_by_line);
    CHECK(line_weights(ran.out).empty());
    return ran.err;
  };
  ManagedRun run = managed_run_specimen();
  CHECK_THAT(warning_for(run), has("no PDB was found for App ("));
  box.write("in/App.pdb", matching_pdb());
  for (CompiledCode& code : run.code) code.map.clear();
  CHECK_THAT(warning_for(run), has("no IL-to-native maps for methods of App ("));
  for (CompiledCode& code : run.code) code.is_precompiled = true;
  CHECK_THAT(warning_for(run), has("methods of App ran precompiled"));
  run.pdb_path.clear();
  CHECK_THAT(warning_for(run), has("names no PDB for App ("));
}

TEST_CASE("a stored readable profile shows where functions are, and has the lines of its trace", "[symbols]") {
  Sandbox box;
  box.write("in/t", managed_run_specimen().nettrace());
  box.write("in/App.pdb", matching_pdb());
  const auto rows = [&](const std::string& arguments) {
    return nlohmann::json::parse(box.succeed("t2s top --view readable --json " + arguments)).at("rows");
  };
  for (const std::string form : {"", "--all-threads"}) {
    box.succeed("t2s in/t --view readable -o p.json " + form);
    for (const std::string subject : {"line", "file", "function", "module"}) {
      CAPTURE(subject);
      CHECK(rows("p.json --by " + subject) == rows("in/t --by " + subject));
    }
    const std::string stored = box.read("p.json");
    CHECK_THAT(stored, has(R"({"name":"T.Work","file":"Work.cs","line":20})") && !has("/home/me"));
    CHECK(box.succeed("t2s p.json -o -") == stored);
  }
}

TEST_CASE("a function that has moved in its file is still the same function", "[symbols]") {
  Sandbox box;
  box.write("in/t", managed_run_specimen().nettrace());
  PortablePdbContent content = portable_pdb_specimen();
  for (const std::string name : {"old.json", "new.json"}) {
    box.write("in/App.pdb", build_portable_pdb(content));
    box.succeed("t2s in/t --view readable -o " + name);
    for (SourcePoint& point : content.methods.back().points) point.line += 100;
  }
  CHECK_THAT(box.read("new.json"), has(R"("file":"Work.cs","line":120)"));
  CHECK(box.succeed("t2s diff old.json new.json") == box.succeed("t2s diff old.json old.json"));
  CHECK_THAT(box.succeed("t2s old.json new.json --format folded -o -"), has("T.Main;T.Work 6"));
}

}  // namespace t2s::test
