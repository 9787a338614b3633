// `record --runs` and `check --commands`. The command is a shell that tells its port, and the test plays its runtime.
#include <future>
#include <nlohmann/json.hpp>

#include "pipeline/command_words.hpp"
#include "record/mock_protocol.hpp"
#include "record/notes.hpp"
#include "record/trace_copy.hpp"
#include "support/catch.hpp"
#include "support/dotnet_run.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/local_socket.hpp"

namespace t2s::test {
namespace {

// The trace for a command's first argument, given how many commands ran before it.
using TraceFor = std::function<std::string(const std::string& argument, unsigned earlier)>;

void play_runtime(const std::string& port, const std::string& trace) {
  const auto connect = [&] {
    File connection = connect_local(port);
    connection.write(ByteWriter().bytes("ADVR_V1").u8(0).u64(1).u64(0).u64(1'000'000'001).u16(0).str());
    read_command(connection);
    return connection;
  };
  File stream = connect();
  stream.write(accepted + trace);
  connect();  // which is told to resume
}

// `sh app NAME [STATUS]` is the command to record. It adds its name to the file `order`.
Ran run_with_runtimes(Sandbox& box, const std::string& arguments, const TraceFor& trace_for) {
  box.write("app",
            "echo \"$1\" >>order; echo chatter; echo \"$DOTNET_DiagnosticPorts $1\" >port.new; mv port.new port\n"
            "while [ -e port ]; do sleep 0.01; done; exit ${2:-0}\n");
  std::future<Ran> recorder = std::async(std::launch::async, [&] { return box.run("t2s " + arguments); });
  for (unsigned earlier = 0; recorder.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready;) {
    if (path_kind(box.path("port")) == PathKind::missing) continue;
    const std::string line = box.read("port");
    std::string_view rest = line;
    const std::string port(take_word(rest));
    CHECK_NOTHROW(play_runtime(port, trace_for(std::string(trim(rest)), earlier++)));
    remove_file(box.path("port"));
  }
  return recorder.get();
}

std::string pricing_trace(const std::string& argument, unsigned earlier) {
  const unsigned price = (argument == "slow one" ? 200 : 100) + earlier;
  DotnetRun run;
  run.stays(1, 0, price, "Shop.Main;Shop.Price").stays(1, price, price + 100, "Shop.Main;Shop.Print");
  for (unsigned time = 0; argument == "throwing" && time < 30; ++time)
    run.throws(1, time, "Shop.Main;Shop.Price", "FormatException");
  return run.nettrace();
}

// Half of its wall time was on a CPU.
std::string crowded_trace(const std::string& argument, unsigned earlier) {
  std::string copied;
  record::TraceCopy copy([&](std::string_view bytes) { copied += bytes; });
  copy.add(pricing_trace(argument, earlier));
  copy.finish({{}, "dotnet", "Shop", 7, {}, {{1, "main", (200 + earlier) * ms / 2}}});
  return copied;
}

}  // namespace

TEST_CASE("a command line is split as a shell would, and nothing in it is expanded", "[check]") {
  using Words = std::vector<std::string>;
  CHECK(split_command_line("  a  'b c'\t\"d\\\"e\\f\" g\\ h '' i'j'k\\\n") ==
        Words{"a", "b c", "d\"e\\f", "g h", "", "ijk"});
  CHECK(split_command_line(R"(a $HOME * `b` '|' \; 'c\')") == Words{"a", "$HOME", "*", "`b`", "|", ";", "c\\"});
  CHECK_THROWS_WITH(split_command_line("a 'b"), has("never closed"));
  CHECK_THROWS_WITH(split_command_line("a >out"), has("no shell"));
  CHECK_THROWS_WITH(split_command_line(" "), has("empty"));
}

TEST_CASE("--runs keeps the runs apart for check, and the other commands see their sum", "[check]") {
  Sandbox box;
  const Ran ran = run_with_runtimes(box, "record --runs 3 -o base.json -- sh app same", crowded_trace);
  INFO(ran.err);
  REQUIRE(ran.status == 0);
  const auto figures = [&](const std::string& arguments) {
    const nlohmann::json result = nlohmann::json::parse(box.succeed("t2s check --json " + arguments));
    return formatted("{} {} {} {}", result["old_runs"].dump(), result["metric"].dump(), result["old_total"].dump(),
                     result["high"].dump());
  };
  // The runs are of 200, 201 and 202 ms, so the margin is 4.604 * 1 ms * sqrt(2 / 3).
  CHECK(figures("base.json base.json --metric wall").starts_with("3 \"wall\" 201000000 3759"));
  CHECK(figures("base.json base.json").starts_with("3 \"cpu\" 100500000 "));
  CHECK(box.succeed("t2s base.json --format folded -o -") ==
        "Shop.Main;Shop.Price 303000000\nShop.Main;Shop.Print 300000000\n");
  nlohmann::json stored = nlohmann::json::parse(box.read("base.json"));
  CHECK(stored["profiles"].size() == 1);
  CHECK(stored["profiles"][0]["endValue"] == 603 * ms);

  box.succeed("t2s base.json --view readable -o again.json.gz && t2s base.json base.json -o twice.json");
  CHECK(figures("again.json.gz again.json.gz") == figures("base.json base.json"));
  CHECK(figures("twice.json twice.json").starts_with("1 \"wall\" 1206000000 "));
  box.succeed("mkdir both && cp base.json again.json.gz both");
  CHECK(figures("both base.json").starts_with("6 \"cpu\" 100500000 "));

  stored["trace2speedscope"]["processes"][0]["run"] = 3;
  box.write("edited.json", stored.dump());
  const Ran edited = box.run("t2s check edited.json base.json");
  CHECK_THAT(edited.err, has("was read as a plain speedscope file"));
  CHECK_THAT(edited.out, has("1 old run"));
}

TEST_CASE("--commands records both in alternation, and keeps their output out of the result", "[check]") {
  Sandbox box;
  const Ran ran =
      run_with_runtimes(box, R"(check --commands 'sh app old' 'sh app "slow one"' --runs 3 --json)", pricing_trace);
  INFO(ran.err);
  CHECK(ran.status == 3);
  CHECK(box.read("order") == "old\nslow one\nold\nslow one\nold\nslow one\n");
  CHECK_THAT(ran.err, has("chatter"));
  const nlohmann::json result = nlohmann::json::parse(ran.out);
  CHECK(result["old_total"] == 202 * ms);
  CHECK(result["new_total"] == 303 * ms);
  CHECK(result["rows"][0]["name"] == "Shop.Price");
}

TEST_CASE("a run with no exception counts as zero", "[check]") {
  Sandbox box;
  const std::string options = " --runs 2 --metric exceptions --json";
  const Ran throwing =
      run_with_runtimes(box, "check --commands 'sh app old' 'sh app throwing'" + options, pricing_trace);
  INFO(throwing.err);
  CHECK(throwing.status == 3);
  const nlohmann::json result = nlohmann::json::parse(throwing.out);
  CHECK(result["old_total"] == 0);
  CHECK(result["new_total"] == 30);
  CHECK(result["rows"][0]["name"] == "Shop.Price");
  const Ran mended =
      run_with_runtimes(box, "check --commands 'sh app throwing' 'sh app old' -o p.html" + options, pricing_trace);
  CHECK(nlohmann::json::parse(mended.out)["verdict"] == "pass");
  const Ran none = run_with_runtimes(box, "check --commands 'sh app old' 'sh app old'" + options, pricing_trace);
  CHECK(nlohmann::json::parse(none.out)["verdict"] == "pass");
}

TEST_CASE("a stored profile of a command that failed gives no verdict", "[check]") {
  Sandbox box;
  CHECK(run_with_runtimes(box, "record -o failed.json -- sh app old 7", pricing_trace).status == 4);
  CHECK_THAT(box.succeed("t2s failed.json -o again.json && t2s info again.json --json"), has("\"failed_status\": 7"));
  const Ran ran = box.run("t2s check again.json again.json");
  CHECK(ran.status == 4);
  CHECK_THAT(ran.err, has("again.json: there is no verdict, since its command failed with status 7"));
}

TEST_CASE("a command that fails gives no verdict and no baseline", "[check]") {
  Sandbox box;
  const Ran checked =
      run_with_runtimes(box, "check --commands 'sh app old' 'sh app new 7' -o page.html", pricing_trace);
  CHECK(checked.status == 4);
  CHECK(checked.out.empty());
  CHECK_THAT(checked.err, has("no verdict, because of the new command: sh failed with status 7 in run 1"));
  CHECK(run_with_runtimes(box, "record --runs 2 -o base.json -- sh app old 7", pricing_trace).status == 4);
  // This one fails before it starts a runtime.
  CHECK(box.run("t2s check --commands false true").status == 4);
  CHECK(box.run("t2s record --runs 2 -p 1").status == 2);
  CHECK(box.run("t2s record --runs 2 --keep-trace t -- true").status == 2);
  for (const std::string& name : box.names()) CHECK_THAT(name, !has("page") && !has("base") && !has("nettrace"));
}

}  // namespace t2s::test
