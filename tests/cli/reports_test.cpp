#include "support/catch.hpp"
#include "support/pprof_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::test {
namespace {

std::string compact(const std::string& json) { return replace_all(replace_all(json, " ", ""), "\n", ""); }

}  // namespace

TEST_CASE("info has the keys that scripts rely on", "[cli]") {
  Sandbox box;
  box.write("t", kernel_nettrace_specimen());
  CHECK(
      compact(box.run("t2s info t --json --process web").out) ==
      R"({"format":"nettrace","duration_ns":9000000,"warnings":[],"metrics":[)"
      R"({"name":"cpu","unit":"nanoseconds","samples":2,"total":2000000},{"name":"wall","unit":"nanoseconds","samples":3,"total":9000000}],)"
      R"("processes":[{"pid":100,"name":"web","samples":2,"total":2000000,"threads":[{"tid":101,"name":"worker","samples":2,"total":2000000}]}],)"
      R"("about":{"inputs":[{"name":"t","format":"nettrace"}],"date":"2025-01-01T00:00:00Z","span_ns":9000000,)"
      R"("options":[{"option":"--process'web'","dropped":"1.00mscpu,33.3%"}]}})");
  CHECK_THAT(box.run("t2s info t").out, has("66.7%  web (100)\n"));
  box.write("none", NettraceBuilder().finish());
  CHECK_THAT(box.run("t2s info none --json").out, has("has no samples") && has("\"metrics\": []"));
}

TEST_CASE("top counts a recursive function once for a sample", "[cli]") {
  Sandbox box;
  box.write("t", "m!a;m!b;m!a;n!c 6\nm!a;m!b 3\nn!c;m!b 1\n");
  CHECK(box.run("t2s top t").out ==
        "Total: 10 weight\n"
        "Self  Self %  Total  Total %  Function\n"
        "   6   60.0%      7    70.0%  n!c\n"
        "   4   40.0%     10   100.0%  m!b\n"
        "   0    0.0%      9    90.0%  m!a\n");
  CHECK(compact(box.run("t2s top t --sort total -n 1 --json").out) ==
        R"({"metric":"weight","unit":"count","total":10,"rows":[{"name":"m!b","module":"m","self":4,"total":10,)"
        R"("file":null,"line":null}],"about":{"inputs":[{"name":"t","format":"folded"}]}})");
  CHECK_THAT(box.run("t2s top t --by module").out, has("   4   40.0%     10   100.0%  m\n"));
  CHECK_THAT(box.run("t2s top t --callers '!b' --markdown").out,
             has("| 3 | 30.0% | 9 | 90.0% | `m!a` |\n| 1 | 10.0% | 1 | 10.0% | `n!c` |\n"));
  CHECK(box.run("t2s top t --callers nobody").status == 1);
}

TEST_CASE("top shows threads, and fits the terminal by clipping names", "[cli]") {
  Sandbox box;
  box.write("t", nettrace_specimen());
  CHECK_THAT(box.run("t2s top t --by thread").out, has("50.0%  app (42) · Thread (2)\n"));
  const std::string narrow = box.run("export COLUMNS=48; t2s top t --names full").out;
  for (const std::string_view line : split(narrow, '\n')) CHECK(display_width(line) <= 48);
  CHECK_THAT(narrow, has("3.00 ms   25.0%  3.00 ms    25.0%  …Made()\n"));
}

TEST_CASE("diff ranks by change of share, and fails over a threshold", "[cli]") {
  Sandbox box;
  box.write("old", "m;a 60\nm;b 30\nm;gone 10\n");
  box.write("new", "m;a 100\nm;b 90\nm;fresh 10\n");
  const Ran ran = box.run("t2s diff old new --fail-over 14.9");
  CHECK(ran.status == 3);
  CHECK_THAT(ran.err, has("b grew by 15.0 points"));
  CHECK(ran.out ==
        "Total: 100 weight before, 200 after (+100.0%)\n"
        "Points  Old self %  New self %  Old self  New self  Function\n"
        " +15.0       30.0%       45.0%        30        90  b\n"
        " -10.0       60.0%       50.0%        60       100  a\n"
        " -10.0       10.0%        gone        10         0  gone\n"
        "  +5.0         new        5.0%         0        10  fresh\n");
  CHECK(box.run("t2s diff old new --fail-over 15").status == 0);
  CHECK(box.run("t2s diff old old --fail-over 0").status == 0);
  CHECK(
      compact(box.run("t2s diff old new --json -n 1").out) ==
      R"({"metric":"weight","unit":"count","old_total":100,"new_total":200,"rows":[)"
      R"({"name":"b","module":"","old_self":30,"new_self":90,"old_total":30,"new_total":90,"file":null,"line":null}],)"
      R"("old_about":{"inputs":[{"name":"old","format":"folded"}]},)"
      R"("new_about":{"inputs":[{"name":"new","format":"folded"}]}})");
  CHECK(box.run("t2s diff old new -o - --format folded").out == "m;a 60 100\nm;b 30 90\nm;fresh 0 10\nm;gone 10 0\n");
  CHECK_THAT(box.run("t2s diff old new -o d.svg >/dev/null; cat d.svg").out, has("was 30 (30.0%): +15.00 points"));
  CHECK(box.run("t2s diff old new -o d.dot").status == 2);
}

TEST_CASE("diff can also fail on the total, and its Markdown says why it failed", "[cli]") {
  Sandbox box;
  box.write("old", "m;a 600\nm;b 400\n");
  box.write("slow", "m;a 900\nm;b 600\n");
  box.write("fast", "m;a 600\nm;b 100\n");
  CHECK(box.run("t2s diff old slow --fail-over 1 --fail-total 50").status == 0);
  CHECK(box.run("t2s diff fast slow --fail-total 115").status == 0);
  CHECK(box.run("t2s diff fast slow --fail-total 114").status == 3);
  CHECK(box.run("t2s diff slow old --fail-total 0").status == 0);
  const Ran slow = box.run("t2s diff old slow --fail-total 49 --markdown");
  CHECK(slow.status == 3);
  CHECK_THAT(slow.out, has("|\n\nFailed: the total grew by 50.0%"));
  CHECK_THAT(box.run("t2s diff old fast --fail-over 5").err, has("from 600 to 600, so other work may have got faster"));
  CHECK_THAT(box.run("t2s diff fast old --fail-over 5").err, has("from 100 to 400\n"));
}

TEST_CASE("diff takes two builds with different file names for one module", "[cli]") {
  Sandbox box;
  box.write("old", "one!main;one!parse 50\none!main;one!sum 40\none!main;one!? 10\nx!main;x!read 0\n");
  box.write("new", "two!main;two!parse 50\ntwo!main;two!sum 140\ntwo!main;two!? 10\n");
  box.write("other", "two!main;two!draw 50\n");
  const Ran ran = box.run("t2s diff old new");
  CHECK_THAT(ran.err, has("The module one is taken for two"));
  CHECK_THAT(ran.out, has("+30.0       40.0%       70.0%        40       140  two!sum\n") && !has("one!"));
  CHECK_THAT(box.run("t2s diff old other").out, has("gone        50         0  one!parse\n"));
}

TEST_CASE("top names the threads that hardly rest", "[cli]") {
  Sandbox box;
  std::string text;
  for (int tick = 100; tick < 700; ++tick) {
    text += "spinner 1 1." + std::to_string(tick) + ": 1000000 cpu-clock:\n\t 10 spin (/a)\n\n";
    if (tick % 2 == 0) text += "worker 2 1." + std::to_string(tick) + ": 1000000 cpu-clock:\n\t 10 work (/a)\n\n";
  }
  box.write("t", text);
  CHECK_THAT(
      box.run("t2s top t --by thread").err,
      has("without a break: spinner (1) for 100.0% of 600 ms (hottest: spin).") && has("the samples span 600 ms"));
}

TEST_CASE("a name that was given as a pattern gets the way to write it", "[cli]") {
  Sandbox box;
  box.write("t", "main;Program+<>c.<<Main>$>b__0 5\nmain;?!? 1\n");
  const std::string quoted = R"('\QProgram+<>c.<<Main>$>b__0')";
  CHECK_THAT(box.run("t2s top t --callers 'Program+<>c.<<Main>$>b__0'").err, has("write " + quoted));
  CHECK_THAT(box.run("t2s top t --exclude 'Program+<>c.<<Main>$>b__0'").err, has("write " + quoted));
  CHECK_THAT(box.run("t2s top t --callers " + quoted).out, has("83.3%  main\n"));
  CHECK_THAT(box.run("t2s top t --callers '?!?'").err, has(R"(write '\Q?!?')"));
  CHECK_THAT(box.run("t2s top t --exclude 'no+body'").err, has("matches no frame\n"));
}

TEST_CASE("diff refuses different metrics, warns of few samples, and takes a stored baseline", "[cli]") {
  Sandbox box;
  box.write("wall", nettrace_specimen());
  box.write("cpu", perf_specimen());
  const Ran refused = box.run("t2s diff wall cpu --count-samples");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, has("different metrics cannot be compared"));
  const Ran same = box.run("t2s wall --all-threads -o base.json.gz && t2s diff base.json.gz wall --fail-over 0");
  CHECK(same.status == 0);
  CHECK_THAT(same.err, has("too few samples"));
}

TEST_CASE("a picture of a difference shares stacks and changes no row, whatever processes each side has", "[cli]") {
  Sandbox box;
  const std::string app = "app 1/1 1.0: 30 cycles:\n\t1 work (/a)\n\n";
  const std::string helper = "helper 2/2 1.1: 10 cycles:\n\t1 work (/a)\n\n";
  box.write("one", app);
  box.write("two", app + helper);
  CHECK(box.run("t2s diff one two -o - --format folded").out == "work 30 40\n");
  CHECK(box.run("t2s diff two two -o - --format folded").out == "Process app;work 30 30\nProcess helper;work 10 10\n");
  const std::string rows = box.succeed("t2s diff two two --json");
  CHECK_THAT(rows, has("work") && !has("Process"));
  CHECK(box.succeed("t2s diff two two --json -o d.svg") == rows);
}

TEST_CASE("diff pairs functions that differ only in a compiler's numbers or a script's line", "[cli]") {
  Sandbox box;
  box.write("old", "m!A+<Go>d__2.MoveNext 60\nm!A+<>c.<Go>b__2_0 30\nJS:tick /a/app.js:10:5 8\nm!Parse1 2\n");
  box.write("new", "m!A+<Go>d__3.MoveNext 60\nm!A+<>c.<Go>b__3_0 30\nJS:tick /a/app.js:11:5 8\nm!Parse2 2\n");
  CHECK(box.succeed("t2s diff old new -o - --format folded --fail-over 3") ==
        "JS:tick /a/app.js:11:5 8 8\nm!A+<>c.<Go>b__3_0 30 30\nm!A+<Go>d__3.MoveNext 60 60\nm!Parse1 2 0\nm!Parse2 0 "
        "2\n");

  const auto script = [](int first_line) {
    return formatted(
        R"({{"shared":{{"frames":[{{"name":"f","file":"a.js","line":{}}},{{"name":"f","file":"a.js","line":{}}}]}},)"
        R"("profiles":[{{"type":"sampled","unit":"none","samples":[[0],[1]],"weights":[9,1]}}]}})",
        first_line, first_line + 50);
  };
  box.write("old", script(10));
  box.write("new", script(12));
  CHECK(box.succeed("t2s diff old new -o - --format folded --fail-over 0") == "f (a.js:12) 9 9\nf (a.js:62) 1 1\n");
}

TEST_CASE("top has rows by line, file and process", "[cli]") {
  Sandbox box;
  const auto sample = [](const char* task, int period, const char* leaf) {
    return formatted("{} 1.0: {} cycles:\n\t10 sum (/a)\n  {}\n\t20 main (/a)\n  main.cpp:4\n\n", task, period, leaf);
  };
  box.write("t",
            sample("app 1/1", 6, "sum.cpp:31") + sample("app 1/1", 3, "sum.cpp:35") + sample("tool 2/2", 1, "sum.h:7"));
  CHECK(box.succeed("t2s top t --by line") ==
        "Total: 10 cycles\n"
        "Self  Self %  Total  Total %  Line\n"
        "   6   60.0%      6    60.0%  sum.cpp:31  (sum)\n"
        "   3   30.0%      3    30.0%  sum.cpp:35  (sum)\n"
        "   1   10.0%      1    10.0%  sum.h:7  (sum)\n"
        "   0    0.0%     10   100.0%  main.cpp:4  (main)\n");
  CHECK_THAT(compact(box.succeed("t2s top t --by line --json")),
             has(R"({"name":"sum","module":"a","self":6,"total":6,"file":"sum.cpp","line":31})"));
  CHECK_THAT(box.succeed("t2s top t --by file"),
             has("   9   90.0%      9    90.0%  sum.cpp\n   1   10.0%      1    10.0%  sum.h\n"));
  CHECK_THAT(box.succeed("t2s top t --by process"), has("90.0%  app (1)\n   1   10.0%      1    10.0%  tool (2)\n"));
  CHECK_THAT(box.succeed("t2s top t"), has("  10  100.0%     10   100.0%  sum  (a)\n"));
  box.write("plain", "main;sum 1\n");
  CHECK_THAT(box.run("t2s top plain --by line").err, has("no source lines"));
}

TEST_CASE("a table shortens a very long name even where there is no terminal", "[cli]") {
  Sandbox box;
  const std::string name = "shop::total<" + std::string(900, 'T') + ">";
  box.write("t", name + " 1\n");
  CHECK_THAT(box.succeed("t2s top t"), has("  shop::total<…>\n"));
  CHECK_THAT(box.succeed("t2s top t --markdown"), has("| `shop::total<…>` |"));
  CHECK_THAT(box.succeed("t2s top t --json"), has(name));
}

TEST_CASE("a sample with no stack does not count as having a name", "[cli]") {
  Sandbox box;
  box.write("t", "a 1 1.0: 3 cycles:\n\t1 work (/a)\n\na 1 1.1: 1 cycles:\n\n");
  CHECK_THAT(box.run("t2s top t").err, has("75.0% of the self weight has names."));
}

TEST_CASE("the summary does not take pprof's labels for threads", "[cli]") {
  Sandbox box;
  PprofBuilder profile(PprofBuilder::Pairs{{"cpu", "nanoseconds"}});
  box.write("plain", profile.functions({"f"}).sample({1}, {5}).bytes());
  box.write("labelled", profile.sample({1}, {7}, {{"route", "/cart"}}).bytes());
  CHECK_THAT(box.run("t2s top plain").err, has(", no labels, 5 ns cpu"));
  CHECK_THAT(box.run("t2s top labelled").err, has(", 2 label sets, 12 ns cpu"));
}

}  // namespace t2s::test
