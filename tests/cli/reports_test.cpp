#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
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
      R"("processes":[{"pid":100,"name":"web","samples":2,"total":2000000,"threads":[{"tid":101,"name":"worker","samples":2,"total":2000000}]}]})");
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
        R"({"metric":"weight","unit":"count","total":10,"rows":[{"name":"m!b","module":"m","self":4,"total":10}]})");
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
  CHECK(compact(box.run("t2s diff old new --json -n 1").out) ==
        R"({"metric":"weight","unit":"count","old_total":100,"new_total":200,"rows":[)"
        R"({"name":"b","module":"","old_self":30,"new_self":90,"old_total":30,"new_total":90}]})");
  CHECK(box.run("t2s diff old new -o - --format folded").out == "m;a 60 100\nm;b 30 90\nm;fresh 0 10\nm;gone 10 0\n");
  CHECK_THAT(box.run("t2s diff old new -o d.svg >/dev/null; cat d.svg").out, has("was 30 (30.0%): +15.00 points"));
  CHECK(box.run("t2s diff old new -o d.html").status == 2);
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

}  // namespace t2s::test
