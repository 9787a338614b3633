// Recordings of other machines, other versions of perf, and simpleperf.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// Those of every event, and those of the idle task, which a warning counts.
std::uint64_t all_samples_in(const nlohmann::json& info) {
  std::uint64_t samples = 0;
  for (const nlohmann::json& metric : info.at("metrics")) {
    if (metric.at("name") != "wall") samples += metric.at("samples").get<std::uint64_t>();
  }
  for (const nlohmann::json& warning : info.at("warnings")) {
    const std::string text = replace_all(warning.get<std::string>(), ",", "");
    if (text.ends_with("of the idle task")) samples += std::stoull(text.substr(text.rfind("left out ") + 9));
  }
  return samples;
}

}  // namespace

TEST_CASE("public perf.data files give all their samples, and no name from this machine", "[corpus]") {
  // The counts are those of `perf report --stats`. For the first seven, which perf 6.1 cannot read, they are the
  // numbers of sample records.
  const std::vector<std::pair<std::string, std::uint64_t>> counts{
      {"lpd-sleep.data", 7},
      {"lpd-sleep.compressed.data", 8},
      {"lpd-sleep.compressed.pipe.data", 8},
      {"lpd-sleep.compressed2.data", 7},
      {"lpd-sleep.compressed2.pipe.data", 7},
      {"perf_with_trace_offcpu_v2.data.gz", 304},
      {"tracepoints-user_events.data.gz", 539},
      {"perf_display_bitmaps.data.gz", 525},
      {"perf_g_fp.data", 10},
      {"perf_with_jit_symbol.data.gz", 151},
      {"perf_with_long_callchain.data.gz", 1},
      {"perf_with_symbols.data.gz", 935},
      {"perf_with_two_event_types.data", 10},
      {"quipper-armv7-3.4.data.gz", 3893},
      {"quipper-branch-4.14.data", 13},
      {"quipper-ctx_switch_namespaces-4.14.data", 2},
      {"quipper-group_desc-4.14.data", 13},
      {"quipper-hw_and_sw-3.4.data.gz", 4941},
      {"quipper-hybrid_topology.data", 7},
      {"quipper-i686-3.4.data.gz", 703},
      {"quipper-intel_pt-4.14.data.gz", 15},
      {"quipper-lost_samples-4.4.data", 191},
      {"quipper-piped.header_features_aligned-6.12.data", 9},
      {"quipper-piped.header_feautres_group_desc-6.8.data", 21},
      {"quipper-piped.lost_samples-4.4.data", 191},
      {"quipper-piped.no_attr_ids-4.14.data", 7},
      {"quipper-proc.map.timeout-3.18.data.gz", 8}};
  Sandbox box;
  for (const auto& [file, samples] : counts) {
    const auto path = corpus_path("perf-data/public/" + file);
    if (!path) return;
    CAPTURE(file);
    const std::string info = box.succeed(formatted("PATH=/nonexistent; t2s info --json '{}'", *path));
    CHECK(all_samples_in(nlohmann::json::parse(info)) == samples);
    if (file.starts_with("perf_")) continue;  // simpleperf's have their own symbols
    const Stacks stacks =
        parse_folded(box.succeed(formatted("PATH=/nonexistent; t2s '{}' --format folded -o -", *path)));
    for (const auto& [function, weight] : self_of(stacks))
      CHECK_THAT(function, Catch::Matchers::EndsWith("!?") || Catch::Matchers::Equals("[waiting]"));
  }
}

TEST_CASE("simpleperf's own symbols name native, interpreted and compiled code", "[corpus]") {
  for (const auto& [file, function] : std::vector<std::pair<std::string, std::string>>{
           {"perf_with_symbols.data.gz", "t2!func2"},
           {"perf_display_bitmaps.data.gz", "libc.so!__start_thread"},
           {"perf_display_bitmaps.data.gz", "!android.os.Looper.loop"},
           {"perf_with_trace_offcpu_v2.data.gz", "libc.so!__libc_init"},
           {"perf_with_trace_offcpu_v2.data.gz", "jit!android.view.ViewGroup.dispatchGetDisplayList"}}) {
    const auto path = corpus_path("perf-data/public/" + file);
    if (!path) return;
    CAPTURE(file, function);
    bool is_named = false;
    for (const auto& [stack, weight] : load_file(*path).stacks()) is_named = is_named || contains(stack, function);
    CHECK(is_named);
  }
}

}  // namespace t2s::test
