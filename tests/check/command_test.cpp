// `check` on files: its sides, its outputs and its statuses.
#include <nlohmann/json.hpp>

#include "record/notes.hpp"
#include "record/trace_copy.hpp"
#include "support/catch.hpp"
#include "support/dotnet_run.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

// Five runs that differ a little.
void write_folded_runs(Sandbox& box, const std::string& folder, int hash, const std::string& name = "hash") {
  for (int run = 0; run < 5; ++run) {
    box.write(formatted("{}/{}.folded", folder, run),
              formatted("main;{} {}\nmain;sort {}\nmain;print 100\n", name, hash + 2 * run, 500 + run));
  }
}

nlohmann::json check_as_json(Sandbox& box, const std::string& arguments, int status) {
  const Ran ran = box.run("t2s check --json " + arguments);
  INFO(ran.err);
  REQUIRE(ran.status == status);
  return nlohmann::json::parse(ran.out);
}

std::string with_cpu_time(const std::string& trace, Nanos cpu_time) {
  std::string copied;
  record::TraceCopy copy([&](std::string_view bytes) { copied += bytes; });
  copy.add(trace);
  copy.finish({{}, "dotnet", "Shop", 7, cpu_time, {{1, "main", cpu_time}}});
  return copied;
}

// The main thread works and sleeps, and another thread only sleeps.
std::string shop_trace(unsigned work, unsigned sleep) {
  DotnetRun run;
  run.stays(1, 0, work, "Shop.Main;Shop.Price")
      .stays(1, work, work + sleep, "Shop.Main;Shop.Poll;System.Threading.Thread.Sleep");
  return run.stays(2, 0, 50, "Shop.Watch;System.Threading.Thread.Sleep").nettrace();
}

}  // namespace

TEST_CASE("check gives its verdict as a status, and its figures for one run", "[check]") {
  Sandbox box;
  write_folded_runs(box, "old", 400);
  write_folded_runs(box, "slow", 600);
  const nlohmann::json result = check_as_json(box, "old slow", 3);
  CHECK(result["verdict"] == "regression");
  CHECK(result["unit"] == "count");
  CHECK(result["old_runs"] == 5);
  CHECK(result["new_runs"] == 5);
  CHECK(result["old_total"] == 1006);
  CHECK(result["new_total"] == 1206);
  const nlohmann::json& row = result["rows"][0];
  CHECK(row["name"] == "hash");
  CHECK(row["verdict"] == "regression");
  CHECK(row["old"] == 404);
  CHECK(row["new"] == 604);
  CHECK((row["low"] > 150 && row["low"] < 200 && row["high"] > 200 && row["high"] < 250));

  CHECK(check_as_json(box, "slow old", 0)["verdict"] == "pass");
  CHECK(check_as_json(box, "old old", 0)["verdict"] == "pass");
  CHECK(check_as_json(box, "old slow --tolerance 25", 0)["verdict"] == "pass");
  CHECK(check_as_json(box, "old slow --exclude hash", 0)["new_total"] == 602);
  const nlohmann::json single = check_as_json(box, "old/0.folded - <slow/0.folded", 0);
  CHECK(single["verdict"] == "unsure");
  CHECK(single["runs_needed"] == 5);
  CHECK_THAT(box.succeed("t2s check old/0.folded slow/0.folded"),
             has("there is no spread") && has("over the tolerance"));
  CHECK_THAT(box.succeed("t2s check old/0.folded old/0.folded"), has("Unsure") && has("could hide a growth of twice"));
}

TEST_CASE("the Markdown opens with the verdict, and leaves out the noise", "[check]") {
  Sandbox box;
  write_folded_runs(box, "old", 400, "<b>|hash*");
  write_folded_runs(box, "slow", 600, "<b>|hash*");
  const Ran slow = box.run("t2s check old slow --markdown -o page.html --note 'commit <1>'");
  CHECK(slow.out.starts_with(R"(## Regression: weight +19.9%, in \<b\>\|hash\*)"));
  CHECK_THAT(slow.out, has("| 404 | 604 | +200 | ") && has("`<b>\\|hash*`") && has(R"(commit \<1\>)"));
  CHECK_THAT(slow.out, !has("sort") && !has("main"));
  CHECK_THAT(box.run("t2s check old slow -n 0").out, has("sort"));
  CHECK(box.succeed("t2s check old old --markdown").starts_with("## Pass: weight +0.0%\n"));

  const std::string page = box.read("page.html");
  CHECK_THAT(page, has("<h1 class=\"regression\">Regression: weight +19.9%, in &lt;b&gt;") && has("commit &lt;1&gt;"));
  CHECK_THAT(page, has("from 1,006 to 1,206") && !has("<b>|"));
  CHECK(index_of_page(page).at("comparison").at("by") == "weight");
}

TEST_CASE("a side without symbols is judged by its total, and no function is blamed", "[check]") {
  Sandbox box;
  write_folded_runs(box, "old", 400);
  for (int run = 0; run < 5; ++run)
    box.write(formatted("new/{}.folded", run), formatted("app!?;app!? {}\n", 1500 + run));
  const nlohmann::json result = check_as_json(box, "old new", 3);
  CHECK(result["rows"].empty());
  CHECK(result["grew_alike"] == false);
  CHECK_THAT(box.run("t2s check old new").out, has("Regression: ") && has("The new side has no symbols"));
}

TEST_CASE("a function that was renamed and got much slower is known by its line", "[check]") {
  Sandbox box;
  for (int run = 0; run < 3; ++run) {
    constexpr std::string_view text =
        "app 1 1.0: {} cycles:\n\t1 {} (/app)\n  a.c:7\n\t2 main (/app)\n  a.c:9\n\n"
        "app 1 2.0: 900 cycles:\n\t3 main (/app)\n  a.c:10\n\n";
    std::string before;
    std::string after;
    for (int copy = 0; copy < 200; ++copy) {
      before += formatted(text, 100 + run, "parse");
      after += formatted(text, 900 + run, "read");
    }
    box.write(formatted("old/{}.txt", run), before);
    box.write(formatted("new/{}.txt", run), after);
  }
  const nlohmann::json culprit = check_as_json(box, "old new", 3)["rows"][0];
  CHECK(culprit["name"] == "read");
  CHECK(culprit["old_name"] == "parse");
}

TEST_CASE("a folder gives a run for each recording, and says what else it holds", "[check]") {
  Sandbox box;
  write_folded_runs(box, "old", 400);
  box.write("old/notes.md", "# The baseline\n\nIt is from the main branch.\n");
  box.write("old/.hidden", "main 1\n");
  const nlohmann::json result = check_as_json(box, "old old/1.folded", 0);
  CHECK(result["old_runs"] == 5);
  CHECK_THAT(result["warnings"][0].get<std::string>(), has("left out 1 file") && has("notes.md"));

  box.write("empty/notes.md", "# Nothing\n");
  box.write("mixed/a.folded", "main 1\n");
  box.write("mixed/b.nettrace", shop_trace(20, 0));
  for (const auto& [arguments, cause] :
       std::map<std::string, std::string>{{"old empty", "empty: holds no trace or profile"},
                                          {"old missing", "missing"},
                                          {"old mixed", "mixed/b.nettrace: measures wall"},
                                          {"old mixed/b.nettrace", "different metrics cannot be compared"},
                                          {"old old --metric cpu", "has no metric 'cpu'"}}) {
    const Ran ran = box.run("t2s check " + arguments + " -o page.html");
    CHECK(ran.status == 1);
    CHECK(ran.out.empty());
    CHECK_THAT(ran.err, has(cause));
  }
  CHECK(path_kind(box.path("page.html")) == PathKind::missing);
  CHECK(box.run("t2s check old old -o page.json").status == 2);
  CHECK_THAT(box.run("t2s check old old --runs 3").err, has("--runs has no effect"));
}

TEST_CASE("wall time gives way to the CPU time that the system counted, unless it is asked for", "[check]") {
  Sandbox box;
  for (unsigned run = 0; run < 4; ++run) {
    const Nanos cpu_time = (100 + run) * ms;
    box.write(formatted("old/{}", run), with_cpu_time(shop_trace(110 + run, 20), cpu_time));
    box.write(formatted("crowded/{}", run), with_cpu_time(shop_trace(200 + run, 20), cpu_time));
    box.write(formatted("sleepy/{}", run), with_cpu_time(shop_trace(110 + run, 120), cpu_time));
    box.write(formatted("unnoted/{}", run), shop_trace(200 + run, 20));
  }
  const nlohmann::json crowded = check_as_json(box, "old crowded", 0);
  CHECK(crowded["metric"] == "cpu");
  CHECK(crowded["verdict"] == "pass");
  CHECK(crowded["new_total"] == 101'500'000);
  CHECK(check_as_json(box, "old crowded --metric cpu --focus Price", 0)["new_total"] == 101'500'000);
  CHECK(check_as_json(box, "old sleepy", 0)["verdict"] == "pass");
  CHECK(check_as_json(box, "old sleepy --metric wall", 3)["rows"][0]["name"] == "Shop.Poll");
  CHECK(check_as_json(box, "old unnoted", 3)["metric"] == "wall");
  CHECK_THAT(box.run("t2s check old unnoted --metric cpu").err, has("unnoted: does not say how much CPU time"));
}

TEST_CASE("a stored baseline and a fresh trace are compared at the detail that both have", "[check]") {
  Sandbox box;
  for (unsigned run = 0; run < 3; ++run) {
    DotnetRun trace;
    trace.stays(1, 0, 200 + run, "Shop.Main;Shop+<Load>d__1.MoveNext").collects(1, 20, 80, 0, DotnetRun::induced);
    box.write(formatted("fresh/{}", run),
              trace.stays(2, 0, 150, "Shop.Watch;System.Threading.Thread.Sleep").nettrace());
    box.succeed(
        formatted("mkdir -p raw readable && t2s fresh/{0} --all-threads --no-waits -o raw/{0}.json && "
                  "t2s fresh/{0} --view readable -o readable/{0}.json",
                  run));
  }
  for (const std::string sides :
       {"raw fresh", "fresh raw", "readable fresh", "raw readable", "raw fresh --metric wall"}) {
    INFO(sides);
    const nlohmann::json result = check_as_json(box, sides, 0);
    CHECK(result["verdict"] == "pass");
    CHECK(result["old_total"] == result["new_total"]);
    CHECK(result["rows"].size() == 2);
  }
  // Only a trace can say which samples lay in a collection.
  CHECK(check_as_json(box, R"(raw fresh --exclude-leaf '\[GC')", 0)["new_total"] == 201 * ms);
  CHECK(check_as_json(box, R"(fresh raw --exclude-leaf '\[GC')", 0)["old_total"] == 201 * ms);
  CHECK(check_as_json(box, R"(fresh fresh --exclude-leaf '\[GC')", 0)["old_total"] < 150 * ms);
  box.succeed("t2s fresh/0 --exclude Watch -o filtered.json");
  CHECK_THAT(box.run("t2s check filtered.json fresh").err, has("the old one's filters are --exclude 'Watch'"));
}

TEST_CASE("allocations are judged through --metric", "[check]") {
  Sandbox box;
  for (const unsigned buffers : {40U, 80U}) {
    DotnetRun trace;
    trace.stays(1, 0, 10, "Shop.Main");
    for (unsigned tick = 0; tick < 60 + buffers; ++tick)
      trace.allocates(1, tick, tick < 60 ? "Shop.Main;Shop.Parse" : "Shop.Main;Shop.Buffer", "Byte[]", 100'000);
    box.write(std::to_string(buffers), trace.nettrace());
  }
  const nlohmann::json result = check_as_json(box, "40 80 --metric alloc", 3);
  CHECK(result["unit"] == "bytes");
  CHECK(result["rows"][0]["name"] == "Shop.Buffer");
  CHECK(result["rows"][0]["new"] == 8'000'000);
}

TEST_CASE("a trace that is named check still converts", "[check]") {
  Sandbox box;
  CHECK_THAT(box.run("t2s check").err, has("expected `trace2speedscope check OLD NEW`"));
  box.write("check", "main;work 3\n");
  box.write("other", "main;rest 4\n");
  box.succeed("t2s check");
  CHECK_THAT(box.read("check.speedscope.json"), has("work"));
  CHECK(box.succeed("t2s check other --format folded -o -") == "main;rest 4\nmain;work 3\n");
  box.succeed("t2s check other other -o sum.folded");
  CHECK(box.read("sum.folded") == "main;rest 8\nmain;work 3\n");
  CHECK(box.succeed("t2s check check other").starts_with("Unsure"));
}

}  // namespace t2s::test
