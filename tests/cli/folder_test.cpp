// A folder as an input.
#include <string>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/pprof_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

std::string profile_of(const std::string& metric, std::int64_t weight) {
  return PprofBuilder(PprofBuilder::Pairs{{metric, "nanoseconds"}}).functions({"f"}).sample({1}, {weight}).bytes();
}

Ran fold(Sandbox& box, const std::string& arguments) {
  return box.run(formatted("t2s {} --format folded -o -", arguments));
}

}  // namespace

TEST_CASE("a folder stands for its traces in every command", "[cli][profilers]") {
  Sandbox box;
  box.write("runs/a.pprof", profile_of("cpu", 1));
  box.write("runs/b", zstd_frame(profile_of("cpu", 2)));
  box.write("runs/.hidden", profile_of("cpu", 4));
  box.write("runs/older/c", profile_of("cpu", 8));
  box.write("runs/notes.txt", "Dear all\n");
  box.write("runs/build.log", "compiled;linked 12\n");
  box.succeed("mkfifo runs/pipe && ln -s a.pprof runs/latest");
  const Ran ran = fold(box, "runs");
  CHECK(ran.out == "f 3\n");
  CHECK_THAT(ran.err, has("Read 2 traces in runs: a.pprof, b.") && has("left out 3 files") && has("inside it: older") &&
                          has("latest (the same file as a.pprof)"));
  for (const char* command : {"top runs", "info runs", "report runs", "diff runs runs/older", "runs -o a.html"})
    CHECK(box.run(formatted("t2s {}", command)).status == 0);
  CHECK(fold(box, "runs runs/b runs/ runs/older").out == "f 11\n");
  box.succeed("t2s runs/ && test -s runs.speedscope.json");
  box.succeed("cd runs && t2s . && t2s . && test -s runs.speedscope.json");
  CHECK(fold(box, "runs/runs.speedscope.json").out == "f 3\n");
}

TEST_CASE("no recording in a folder counts twice in silence", "[cli][profilers]") {
  Sandbox box;
  box.write("runs/a.pprof", profile_of("cpu", 1));
  box.write("runs/a.pprof.gz", gzipped(profile_of("cpu", 1)));
  box.write("runs/b.pprof", profile_of("cpu", 2));
  box.succeed("cd runs && t2s a.pprof && t2s b.pprof --format folded && t2s . -o sum.pb.gz && t2s . -o sum.json");
  CHECK(fold(box, "runs").out == "f 3\n");
  CHECK_THAT(fold(box, "runs").err,
             has("a.pprof.gz (a copy of a.pprof)") && has("sum.json (which this program wrote)"));
  CHECK_THAT(box.run("t2s check --json runs runs").out, has(R"("old_runs": 2)"));

  box.write("runs/c.pprof", profile_of("cpu", 2));
  CHECK_THAT(fold(box, "runs").err, has("c.pprof seems to be a copy of b.pprof, and both count"));
  box.write("runs/c.pb", profile_of("cpu", 4));
  CHECK_THAT(fold(box, "runs").err, has("if c.pb and c.pprof are one recording"));

  box.succeed("mkdir stored && t2s runs/a.pprof -o stored/a.json && t2s runs/b.pprof -o stored/b.pb.gz");
  box.succeed("t2s stored -o stored/all.json && t2s stored -o stored/all.json");
  CHECK(fold(box, "stored/all.json").out == "f 3\n");
  CHECK_THAT(fold(box, "stored").err, has("all.json: is itself the sum of 2 inputs"));
}

TEST_CASE("a folder's metrics are never mixed, and its traces never overwritten", "[cli][profilers]") {
  Sandbox box;
  box.write("runs/block", profile_of("delay", 1));
  box.write("runs/cpu", profile_of("cpu", 2));
  box.write("runs/idle", profile_of("cpu", 0));
  CHECK_THAT(fold(box, "runs").err, has("never added together. With --metric"));
  CHECK(fold(box, "runs --metric cpu").out == "f 2\n");
  CHECK_THAT(fold(box, "runs --metric cpu").err, has("left out block, idle, for lack of the metric 'cpu'"));
  CHECK_THAT(fold(box, "runs --metric alloc").err, has("--metric can show cpu, delay"));
  CHECK(box.run("t2s runs --metric cpu -o runs/block").status == 2);
  CHECK(box.read("runs/block") == profile_of("delay", 1));

  box.write("runs/text", perf_specimen());
  CHECK(fold(box, "runs --input-format perf").out == fold(box, "runs/text").out);
  box.write("none/notes", R"({"meta":{"stackwalk":1}})");
  CHECK_THAT(fold(box, "none").err, has("none: holds no trace or profile. notes: is a Firefox"));
  box.write("app.trace/form.template", "bplist00");
  CHECK_THAT(fold(box, "app.trace").err, has("app.trace: is an Instruments .trace bundle") && has("xctrace export"));
}

TEST_CASE("a folder that is named like a command does not turn a bad use of it into a conversion", "[cli]") {
  Sandbox box;
  box.write("report/earlier.folded", "main;work 3\n");
  box.write("app.folded", "main;rest 4\n");
  const Ran ran = box.run("t2s report app.folded -o page.html");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("no option -o"));
}

}  // namespace t2s::test
