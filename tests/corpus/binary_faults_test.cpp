// The nettrace and ETL files among the corpus's known faults.
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

Weight weight_through(const Stacks& stacks, std::string_view part) {
  Weight total = 0;
  for (const auto& [stack, weight] : stacks) {
    if (contains(stack, part)) total += weight;
  }
  return total;
}

}  // namespace

TEST_CASE("real version 6 recordings have their cut stacks marked, and no others", "[corpus]") {
  const auto folder = corpus_path("faults/");
  if (!folder) return;
  // 403 samples are P.Format;P.Spin, and 17 more start in other compiled code or in libhostfxr.
  const Loaded cut = load_file(*folder + "v6-cut-stacks.nettrace.gz");
  CHECK(cut.stacks().at("[truncated];deep!P.Format();deep!P.Spin()") == 403 * ms);
  CHECK(weight_through(cut.stacks(), "[truncated]") == 420 * ms);
  CHECK_THAT(cut.messages(), has("420 of 827 samples lost their outer callers"));

  // No whole stack passes through P.Format, so nothing says who calls it, and only the other 13 can be repaired.
  Options repairing;
  repairing.format = "folded";
  repairing.reshaping.repair_stacks = true;
  const Stacks repaired = parse_folded(convert_bytes(read_unpacked(*folder + "v6-cut-stacks.nettrace.gz"), repairing));
  CHECK(weight_through(repaired, "[truncated]") == 407 * ms);
  CHECK(weight_through(repaired, "[truncated];P.Format") == 407 * ms);

  const Loaded sound = load_file(*folder + "v6-known-split.nettrace.gz");
  CHECK(sound.view().total_samples() == 3996);
  CHECK(weight_through(sound.stacks(), "[truncated]") == 2 * ms);
  for (const auto& [method, percent] : {std::pair("Sixty(", 60), {"Thirty(", 30}, {"Ten(", 10}})
    CHECK((weight_through(sound.stacks(), method) * 100 + 1998 * ms) / (3996 * ms) == percent);

  const Stacks anonymous = load_file(*folder + "v6-anonymous-mapping.nettrace.gz").stacks();
  CHECK(weight_through(anonymous, ";!?") == 0);
  CHECK(weight_through(anonymous, ";?!?") >= 224 * ms);
}

TEST_CASE("real recordings of sampled objects and of oversized exceptions give TraceEvent's figures", "[corpus]") {
  const auto folder = corpus_path("faults/");
  if (!folder) return;
  const Stacks bytes = load_file(*folder + "sampled-object-alloc.nettrace.gz", with_metric("alloc")).stacks();
  CHECK(weight_through(bytes, ".Crumbs(") == 39'969'320);
  // TraceEvent's figure is for the type, of which the runtime's own start allocates a little too.
  CHECK(self_of(bytes).at("System.Byte[]") == 20'045'084);
  CHECK(weight_through(bytes, ".Loaves(") == 20'004'930);

  const Loaded thrown = load_file(*folder + "exception-types.nettrace.gz", with_metric("exceptions"));
  CHECK(total_of(thrown.stacks()) == 42);
  CHECK_THAT(thrown.messages(), has("lost 5 events") && !has("buffer") && !has("rundown"));
  CHECK(thrown.source.about.runtime == ".NET 10.0.12");
}

TEST_CASE("ETL files with counters, JavaScript, an old runtime and a code page are read", "[corpus]") {
  const auto folder = corpus_path("faults/");
  if (!folder) return;
  const Loaded counted = load_file(*folder + "etl-pmc.etl.gz");
  CHECK(counted.source.metrics.front().name == "TotalCycles");
  CHECK(counted.view().total_samples() == 10);
  CHECK(total_of(counted.stacks()) == Weight{10} * 65'536);
  CHECK(load_file(*folder + "etl-jscript.etl.gz").stacks() == Stacks{{"ntdll!?;renderPage", 10 * ms}});
  CHECK(load_file(*folder + "etl-clr2-rundown.etl.gz").stacks() == Stacks{{"ntdll!?;shop!Shop.Cart.Total()", 10 * ms}});
  const StackSource named = load_file(*folder + "etl-codepage-name.etl.gz").source;
  CHECK(named.process_of(named.tracks.front()).name == "bücher");
}

}  // namespace t2s::test
