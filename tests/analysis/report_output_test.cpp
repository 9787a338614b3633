// The forms of the report, and its command line.
#include "reported.hpp"
#include "support/pprof_builder.hpp"

namespace t2s::test {
namespace {

std::string collecting_trace(const std::string& function = "Shop.Buffer") {
  DotnetRun run;
  run.stays(1, 0, 1000, "Shop.Main;" + function).collects(1, 100, 800, 2, DotnetRun::large_allocation);
  run.stays(2, 0, 1000, "System.Threading.ThreadPoolWorkQueue.Dispatch;Shop.Poll;System.Threading.Thread.Sleep");
  return run.allocates(1, 99, "Shop.Main;" + function, "Byte[]", 4'000'000, true).nettrace();
}

}  // namespace

TEST_CASE("text, Markdown and JSON say the same, and the text fits a screen", "[report]") {
  Sandbox box;
  box.write("traces/my app.nettrace", collecting_trace());
  const std::string line = "t2s report 'traces/my app.nettrace'";
  const Ran text = box.run("COLUMNS=80 " + line);
  CHECK(text.err.empty());
  CHECK(split(text.out, '\n').size() <= 24);
  const Reported report{nlohmann::json::parse(box.succeed(line + " --json"))};
  const std::string markdown = box.succeed(line + " --markdown");
  REQUIRE(report.kinds() == Names{"gc", "hot-code"});
  for (const std::string& kind : report.kinds()) {
    CHECK_THAT(replace_all(text.out, "\n   ", " "), has(report.text(kind)));
    CHECK_THAT(markdown, has(report.text(kind)) && has(report.finding(kind).at("command")));
  }
  CHECK_THAT(markdown, !has("traces/"));
}

TEST_CASE("the commands that a report gives work, whatever a function is called", "[report]") {
  const std::string name = "Shop.It's $HOME `touch made` <b>\x1b[2J|é";
  DotnetRun run;
  for (unsigned time = 0; time < 1000; time += 100)
    run.stays(1, time, time + 20, name).stays(1, time + 20, time + 100, name + ";System.Threading.Thread.Sleep");
  for (const std::string& trace : {run.nettrace(), collecting_trace(name)}) {
    Sandbox box;
    box.write("it's", trace);
    const Reported report{nlohmann::json::parse(box.succeed("t2s report --view raw --json it*"))};
    REQUIRE(report.kinds().size() == 2);
    for (const std::string& kind : report.kinds()) {
      const std::string command = report.finding(kind).at("command");
      CHECK_THAT(box.succeed(replace_all(command, "trace2speedscope", "t2s")), has("Shop.It's $HOME"));
    }
    CHECK(box.names() == Names{"it's"});
    CHECK_THAT(box.succeed("t2s report it* --view raw"), has("<b>") && !has("\x1b"));
    CHECK_THAT(box.succeed("t2s report it* --view raw --markdown"), has(R"(made\` \<b\>)") && !has("\x1b"));
  }
}

TEST_CASE("any profile has hot code", "[report]") {
  const Reported report = report_on("main;parse 70\nmain;print 30\n");
  CHECK(report.kinds() == Names{"hot-code"});
  CHECK(report.frames("hot-code") == Names{"parse", "print"});
  CHECK(report.share("hot-code") == 1);
}

TEST_CASE("options that would hide the evidence have no effect on a report, and say so", "[report]") {
  Sandbox box;
  box.write("t", collecting_trace("Shop+<Load>d__1.MoveNext"));
  const Ran ran = box.run("t2s report t --no-waits --invert");
  CHECK(ran.out == box.succeed("t2s report t"));
  CHECK_THAT(ran.err, has("--no-waits has no effect") && has("--invert has no effect"));
  CHECK(report_on_file(box.path("t")).frames("gc") == Names{"Shop.Load"});
  CHECK(report_on_file(box.path("t"), "--view raw").frames("gc") == Names{"Shop+<Load>d__1.MoveNext"});
}

TEST_CASE("a trace that is named report still converts", "[report]") {
  Sandbox box;
  CHECK_THAT(box.run("t2s report").err, has("expected `trace2speedscope report INPUT...`"));
  box.write("report", "main;work 3\n");
  box.write("other", "main;rest 4\n");
  box.succeed("t2s report");
  CHECK_THAT(box.read("report.speedscope.json"), has("work"));
  CHECK(box.succeed("t2s report other --format folded -o -") == "main;rest 4\nmain;work 3\n");
  CHECK_THAT(box.succeed("t2s report report"), has("hot-code"));
}

TEST_CASE("the command of a finding shows the report's metric, whatever that is called", "[report]") {
  Sandbox box;
  const auto follow_advice = [&](const std::string& arguments) {
    const Reported report{nlohmann::json::parse(box.succeed("t2s report --json " + arguments))};
    const std::string command = report.json.at("findings").at(0).at("command");
    return box.succeed(replace_all(command, "trace2speedscope", "t2s"));
  };
  PprofBuilder several({{"misses", "count"}, {"delay", "nanoseconds"}, {"cpu", "nanoseconds"}});
  box.write("several", several.functions({"work"}).sample({1}, {7, 8, 9}).bytes());
  CHECK_THAT(follow_advice("several --metric misses"), has("Total: 7 misses"));
  CHECK_THAT(follow_advice("several --metric delay"), has("Total: 8 ns delay"));

  PprofBuilder odd(PprofBuilder::Pairs{{"a;touch made", "count"}});
  box.write("odd", odd.functions({"work"}).sample({1}, {-7}).bytes());
  CHECK_THAT(follow_advice("odd"), has("Total: 7 a;touch made-negative"));
  CHECK(box.names() == Names{"odd", "several"});
}

TEST_CASE("the hot path goes through deep recursion to the outermost caller", "[report]") {
  std::string calls;
  for (int depth = 0; depth < 1500; ++depth) calls += ";descend";
  const Reported report = report_on("other" + calls + " 1\nmain" + calls + ";descend 5\n");
  CHECK(report.json.at("hot_path") == Names{"main", "descend"});
}

}  // namespace t2s::test
