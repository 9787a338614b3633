// What the stages keep of a trace, and when.
#include "pipeline/loader.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/model/validate.hpp"

namespace t2s::test {
namespace {

StackSource loaded_twice(const std::string& trace, Needs needs, const Options& options = {}) {
  Job job{options, {}, {}};
  Loader loader(job, needs);
  for (int times = 0; times < 2; ++times) loader.add(Content::of_bytes(trace), "-", "trace");
  return loader.finish().source;
}

}  // namespace

TEST_CASE("a source can keep all its metrics, with the chosen one first and each summed apart", "[pipeline]") {
  const StackSource source = loaded_twice(nettrace_specimen(), {.other_metrics = true}, with_metric("exceptions"));
  CHECK(validate(source) == std::nullopt);
  Stacks totals;
  for (std::size_t id = 0; id < source.metrics.size(); ++id)
    totals[source.metrics[id].name] = MetricView(source, id_at<MetricId>(id)).total_weight();
  CHECK(totals == Stacks{{"wall", 24 * ms}, {"alloc", 200'000}, {"exceptions", 2}, {"contention", 900'000}});
  CHECK(stacks_of(source) == Stacks{{"App!T.Main();System.FormatException", 2}});
  CHECK(loaded_twice(nettrace_specimen(), {}).metrics.size() == 1);
}

TEST_CASE("lines are kept only on request, and are locations of one function", "[pipeline]") {
  const std::string trace = "a 1 1.0: 1 cycles:\n\t10 f (/a)\n  f.c:3\n\na 1 1.1: 1 cycles:\n\t20 f (/a)\n  f.c:4\n\n";
  const StackSource with_lines = loaded_twice(trace, {.lines = true});
  const std::vector<Run> totals = MetricView(with_lines).stack_totals();
  REQUIRE(totals.size() == 2);
  const FrameId first = with_lines.stacks[totals[0].stack].frame;
  const FrameId second = with_lines.stacks[totals[1].stack].frame;
  CHECK((with_lines.frames[first].line == 3 && with_lines.frames[second].line == 4));
  CHECK(with_lines.frames.function_of(first) == with_lines.frames.function_of(second));
  const StackSource without = loaded_twice(trace, {});
  CHECK_FALSE(without.frames.has_lines());
  CHECK(MetricView(without).stack_totals().size() == 1);
}

TEST_CASE("a file whose name merely extends another input's is read too", "[pipeline]") {
  Sandbox box;
  box.write("app.etl", etl_specimen());
  box.write("app.userlogin.etl", etl_specimen());
  box.write("app.folded", "a 1\n");
  box.write("app.kernel.folded", "a 2\n");
  CHECK(total_of(parse_folded(box.succeed("t2s app.etl app.userlogin.etl --strict --format folded -o -"))) == 18 * ms);
  CHECK(box.succeed("t2s app.kernel.folded app.folded --format folded -o -") == "a 3\n");
}

}  // namespace t2s::test
