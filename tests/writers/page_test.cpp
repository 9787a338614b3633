// What goes into the page. tests/browser has what the page then does with it.
#include <random>

#include "pipeline/make_page.hpp"
#include "pipeline/needs.hpp"
#include "pipeline/page_bounds.hpp"
#include "support/catch.hpp"
#include "support/dotnet_run.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/model/metric_view.hpp"

namespace t2s::test {
namespace {

// Two threads for a second, of which one sleeps. The other is in ever new stacks, and allocates once.
std::string trace_for_a_page() {
  DotnetRun run;
  for (unsigned time = 0; time < 1000; ++time) {
    run.stays(1, time, time + 1,
              formatted("Shop.Main;Shop+<Load>d__5.MoveNext;Shop.A{};Shop.B{};Shop.Hash", time % 31, time * time % 37));
  }
  run.stays(2, 0, 1000, "Shop.Rest;System.Threading.Thread.Sleep", DotnetRun::native);
  return run.allocates(1, 99, "Shop.Main;Shop.Buffer", "Byte[]", 4'000'000).nettrace();
}

using ProfileNames = std::vector<std::string>;

ProfileNames profiles_in(const std::string& page) {
  ProfileNames names;
  const nlohmann::json index = index_of_page(page);
  for (const nlohmann::json& profile : index.at("profiles"))
    names.push_back(formatted("{} {}", profile.at("view").get<std::string>(), profile.at("metric").get<std::string>()));
  return names;
}

}  // namespace

TEST_CASE("a finding that blames a library leads to that function", "[writers]") {
  Sandbox box;
  box.write("t", DotnetRun().stays(1, 0, 1000, "System.Array.Sort").nettrace());
  const nlohmann::json finding = index_of_page(box.succeed("t2s t --format html -o -")).at("findings").at(0);
  CHECK(finding.at("functions").empty());
  CHECK(finding.at("other") == "System.Array.Sort");
}

TEST_CASE("a page with requests says if their async work could not be followed", "[writers][corpus]") {
  const auto path = corpus_path("causes/cpureq.nettrace.gz");
  if (!path) return;
  CHECK_THAT(Sandbox().succeed(formatted("t2s '{}' --format html -o -", *path)),
             has("Async methods lack their callers"));
}

TEST_CASE("a picture says what its total is a sum of, and has the findings", "[writers]") {
  Sandbox box;
  box.write("t", trace_for_a_page());
  const nlohmann::json report = nlohmann::json::parse(box.succeed("t2s report t --json"));
  for (const std::string options : {"html", "svg", "html --view raw", "svg --view raw"}) {
    CAPTURE(options);
    CHECK_THAT(box.succeed("t2s t -o - --format " + options),
               has("2.00 s of wall time in 2,000 samples, summed over 2 threads, from a recording of 1.00 s. 50.0% of "
                   "it is waiting.") &&
                   has(report.at("findings").at(0).at("text").get<std::string>().substr(0, 60)));
  }
  CHECK_THAT(
      box.succeed("t2s t -o - --format html --no-waits"),
      has("Waiting time is left out: <code>--no-waits</code> dropped 1.00 s wall, 50.0%") && !has("of it is waiting"));
}

TEST_CASE("a page has the other view where it can be had and differs", "[writers]") {
  Sandbox box;
  box.write("t", trace_for_a_page());
  box.write("plain", "main;parse 1\n");
  box.write("async", "App!Shop.Orders+<LoadAsync>d__5.MoveNext() 1\n");
  const auto page = [&](const std::string& line) { return box.succeed(line + " -o - --format html"); };
  CHECK(profiles_in(page("t2s t")) == ProfileNames{"readable wall", "readable alloc", "raw wall", "raw alloc"});
  CHECK(profiles_in(page("t2s t --view raw --metric alloc")) ==
        ProfileNames{"raw alloc", "raw wall", "readable alloc", "readable wall"});
  CHECK(profiles_in(page("t2s t --include Hash")) == ProfileNames{"readable wall", "raw wall"});
  CHECK(profiles_in(page("cat t | t2s -")) == ProfileNames{"readable wall", "readable alloc"});
  CHECK_THAT(page("cat t | t2s - --view raw"), has("need the trace as a file") && !has("<h2>Findings"));
  CHECK(profiles_in(page("cat async | t2s -")) == ProfileNames{"readable weight", "raw weight"});
  CHECK(profiles_in(page("t2s plain")) == ProfileNames{"readable weight"});
}

TEST_CASE("under a size limit a page gives up its extras before its stacks, and says so", "[writers]") {
  Sandbox box;
  box.write("t", trace_for_a_page());
  std::string page = box.succeed("t2s t -o - --format html");
  const Stacks self = self_in_html(page);
  // Each page is made to be smaller than the one before, until it shows the next loss.
  for (const std::string loss :
       {"data-packed=\"script\"", "without the raw view of alloc.", "no raw view.", "time only in slices of",
        "no time order.", "no other metrics.", "shown as [small]."}) {
    CAPTURE(loss);
    REQUIRE_FALSE(contains(page, loss));
    while (!contains(page, loss)) {
      const std::size_t limit = page.size() - 1;
      const Ran ran = box.run(formatted("t2s t -o - --format html --max-size {}", limit));
      page = ran.out;
      REQUIRE(ran.status == 0);
      REQUIRE(page.size() <= limit);
      REQUIRE(self_in_html(page) == self);
      const bool lost_detail = !loss.starts_with("data-packed");
      CHECK(contains(page, "To fit") == lost_detail);
      CHECK(contains(ran.err, loss) == (lost_detail && contains(page, loss)));
    }
  }
  CHECK_THAT(box.succeed("t2s t -o - --format html --max-size 20kB"),
             has("no graphs") && has("<td class=\"name\">Shop.Hash") && !has("<script"));
  CHECK_THAT(box.succeed("t2s t -o - --format svg --max-size 8kB"), has("<g data-left") && !has("<script"));
  CHECK_THAT(box.run("t2s t -o p.html --max-size 5kB").err, has("cannot be met"));
}

TEST_CASE("a page that gave up detail fills most of its limit, whichever detail takes the room", "[writers]") {
  std::mt19937 random(1);
  std::string trace;
  std::string remark;
  const auto add_sample = [&](unsigned number, unsigned threads, const std::string& stack) {
    trace += formatted("a 1/{} {}.{:04}: 100000 cpu-clock:\n{}\n", 1 + number % threads, number / 10000, number % 10000,
                       stack);
  };
  SECTION("the other view") {
    remark = "[small] in the raw view of weight";
    for (unsigned number = 0; number < 4000; ++number)
      trace += formatted("App!A.Main();App!A+<Load>d__{}.MoveNext();App!A.F{}() 1\n", random(), number % 9);
  }
  SECTION("time") {
    remark = "time only in slices of";
    for (unsigned number = 0; number < 40'000; ++number)
      add_sample(number, 40, formatted("\t1 f{} (/a)\n", random() % 9));
  }
  SECTION("source lines") {
    remark = "source lines only in the heaviest";
    for (unsigned number = 0; number < 8000; ++number)
      add_sample(number, 1, formatted("\t{:x} f{} (/a)\n  a.c:{}\n", number + 1, number % 50, 1 + random() % 999'999));
  }
  SECTION("threads") {
    remark = "lightest threads shown as [small]";
    for (unsigned number = 0; number < 4000; ++number)
      trace += formatted("t{} 1/{} 1.0: 1 cycles:\n\t1 f (/a)\n\n", random(), number + 1);
  }
  Sandbox box;
  box.write("t", trace);
  std::string remarks;
  // Below this there is no room for the script.
  constexpr std::size_t least = 50'000;
  for (std::size_t limit = box.succeed("t2s t -o - --format html").size() - 1; limit > least; limit -= limit / 7) {
    const Ran ran = box.run(formatted("t2s t -o - --format html --max-size {}", limit));
    CAPTURE(limit, ran.err);
    CHECK(ran.out.size() <= limit);
    if (contains(ran.err, "To fit")) CHECK(ran.out.size() >= limit * 8 / 10);
    remarks += ran.out.substr(0, ran.out.find("<script"));
  }
  CHECK(contains(remarks, remark));
}

TEST_CASE("source text goes with the lines that a page gives up", "[writers]") {
  Sandbox box;
  std::mt19937 random(1);
  std::string trace = "a 1 1.0: 900000 cycles:\n\t1 hot (/a)\n  a.c:3\n\n";
  std::string code;
  for (unsigned line = 1; line <= 3000; ++line) {
    code += formatted("{}{}{}\n", random(), random(), random());
    if (line > 9) trace += formatted("a 1 1.0: 1 cycles:\n\t{:x} cold (/a)\n  a.c:{}\n\n", line, line);
  }
  box.write("t", trace);
  box.write("code/a.c", code);
  const nlohmann::json index = index_of_page(box.succeed("t2s t -o - --format html --sources code --max-size 70kB"));
  REQUIRE(index.at("sourceText").size() == 1);
  CHECK(index.at("sourceText").at(0).at(1).size() == 5);
}

TEST_CASE("a tree that would slow the browser is shortened, with every self weight kept", "[writers]") {
  Sandbox box;
  Job job{{.output = "p.html"}, {}, {}};
  const Destination destination = choose_destination(job.options);
  const std::string path = box.write("t", trace_for_a_page());
  Page page = make_page(load({path}, job, needs_of(destination, job.options)), *destination.format, job);
  keep_page_quick(page, {}, job.diagnostics);
  CHECK(page.remarks.empty());

  keep_page_quick(page, {.nodes = 20, .runs = 100}, job.diagnostics);
  CHECK(page.profiles.front().stacks.size() <= 20);
  CHECK(page.slice_length == 25'000'000);
  std::string html;
  Output out(function_sink([&](std::string_view part) { html += part; }));
  write_page(page, out);
  out.finish();
  CHECK_THAT(html, has("shown as [small], in the readable view of wall") && has("time only in slices of 25.0 ms"));
  CHECK(self_in_html(html) == Stacks{{"Shop.Hash", 1'000'000'000}, {"[sleep]", 1'000'000'000}});
}

TEST_CASE("source text is there only when asked for, and only from inside the folder", "[writers]") {
  Sandbox box;
  std::string trace;
  for (const char* place : {"sum.c:5", "../key.c:1", "link.c:1", "twice.c:1", "short.c:9"})
    trace += formatted("a 1 1.0: 1 cycles:\n\t1{0} f{0} (/a)\n  {1}\n\n", trace.size(), place);
  box.write("t", trace);
  box.write("code/deep/sum.c", "\xEF\xBB\xBFone\ntwo\nthree\nfour\n\tfive\r\nsix\nseven\neight\n");
  for (const char* name : {"key.c", "code/a/twice.c", "code/b/twice.c", "code/short.c"}) box.write(name, "secret\n");
  const Ran ran = box.run("ln -s ../key.c code/link.c; ln -s .. code/up; t2s t -o - --format html --sources code");
  CHECK(
      index_of_page(ran.out).at("sourceText") ==
      nlohmann::json::parse(R"([["sum.c", [[3, "three"], [4, "four"], [5, "    five"], [6, "six"], [7, "seven"]]]])"));
  CHECK_THAT(ran.err, has("twice.c could be any of") && has("short.c: has no line 9") && has("1 of the profile's 5"));
  CHECK(index_of_page(box.succeed("cd code; t2s ../t -o - --format html")).at("sourceText").empty());
  CHECK_THAT(box.run("t2s t -o p.html --sources absent").err, has("absent: is no folder"));
  CHECK_THAT(box.run("t2s t -o p.svg --sources code").err, has("--sources has no effect"));
}

}  // namespace t2s::test
