// The stacks that PerfView saves and reads.
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/stack_reports.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::test {
namespace {

// The frames start with the leaf, and are parted by semicolons.
std::string perfview_sample(std::string_view frames, std::string_view metric) {
  return formatted("<Sample Metric=\"{}\">{}</Sample>\n", metric, replace_all(frames, ";", "\n"));
}

std::string perfview_samples(const std::string& samples) {
  return formatted("<StackSource><Samples>\n{}</Samples></StackSource>", samples);
}

}  // namespace

TEST_CASE("PerfView's three forms give the same profile, however Windows saved them", "[profilers]") {
  const Stacks expected{{"shop!Shop.Program.Main(class System.String[]);shop!Shop.Cart`1<int>.Add()", 7 * ms / 2},
                        {"[truncated];ntdll!?", ms / 2}};
  for (const std::string& text : {perfview_specimen(), perfview_text_stacks_specimen(), perfview_json_specimen()}) {
    const std::string windows = replace_all(text, "\n", "\r\n");
    for (const std::string& bytes :
         {text, formatted("\xEF\xBB\xBF{}", windows), formatted("\n{}", replace_all(text, "\"2.5", "\"2,5")),
          formatted("\xFF\xFE{}", utf8_to_utf16(replace_all(windows, "utf-8", "utf-16"))),
          build_zip({{"a.perfView.xml", windows}})}) {
      CAPTURE(bytes.substr(0, 60));
      const Loaded loaded = load_bytes(bytes);
      CHECK(loaded.stacks() == expected);
      CHECK(loaded.messages().empty());
      CHECK(loaded.view().total_samples() == 4);
      CHECK(loaded.source.metrics.at(0).role == MetricRole::cpu);
      CHECK(loaded.source.label_of(loaded.source.tracks.at(0)) == "shop (12) · Startup Thread (77)");
      CHECK(loaded.source.about.span == 9 * ms / 2);
    }
  }
}

TEST_CASE("the command line and the folders in PerfView's frames reach no output", "[profilers]") {
  CHECK_THAT(convert_bytes(perfview_specimen()), has("Shop.Program.Main") && !has("secret") && !has("Program Files"));
}

TEST_CASE("a frame for a process means the same in PerfView's files and in TraceEvent's export", "[profilers]") {
  for (const auto& [frame, label] : std::vector<std::pair<std::string, std::string>>{
           {"Process64 my (old) app (12) Args: --token=secret (3)", "my (old) app (12)"},
           {"Process32 app(12)", "app (12)"},
           {"Process Process(12) (12)", "Process (12)"},
           {"Process64 app Args: --token=secret", "app"},
           {"Process order (urgent)", ""}}) {
    const std::string exported =
        formatted(R"({{"exporter":"TraceEvent","shared":{{"frames":[{{"name":"{}"}},{{"name":"a!f"}}]}},)"
                  R"("profiles":[{{"unit":"none","samples":[[0,1]],"weights":[2]}}]}})",
                  frame);
    for (const std::string& bytes : {perfview_samples(perfview_sample(formatted("a!f;{}", frame), "2")), exported}) {
      CAPTURE(bytes);
      const Loaded loaded = load_bytes(bytes);
      CHECK(loaded.source.process_of(loaded.source.tracks.at(0)).label() == label);
      CHECK(loaded.stacks() == Stacks{{label.empty() ? formatted("{};a!f", frame) : "a!f", 2}});
    }
  }
}

TEST_CASE("PerfView's thread time is wall time, with its CPU time beside it", "[profilers]") {
  const std::string running = perfview_sample("CPU_TIME;a!f;Thread (7)", "2");
  const std::string xml = perfview_samples(running + perfview_sample("BLOCKED_TIME;a!f;Thread (7)", "30") +
                                           perfview_sample("DISK_TIME;a!g;Thread (7)", "4"));
  CHECK(load_bytes(xml).stacks() == Stacks{{"a!f", 2 * ms}, {"a!f;[waiting]", 30 * ms}, {"a!g;[I/O]", 4 * ms}});
  CHECK(load_bytes(xml, with_metric("cpu")).stacks() == Stacks{{"a!f", 2 * ms}});
  // A view of a .nettrace has no waits, and calls all of managed code CPU_TIME.
  CHECK_THAT(load_error(perfview_samples(running), with_metric("cpu")), has("wall"));
}

TEST_CASE("PerfView's other views are not taken for time", "[profilers]") {
  const Loaded bytes =
      load_bytes(perfview_samples(perfview_sample("Type System.String;a!f;Thread (7) CPU=1ms", "1E+05")));
  CHECK(bytes.source.metrics.at(0).unit == Unit::bytes);
  CHECK(total_of(bytes.stacks()) == 100'000);
  const Loaded events =
      load_bytes(perfview_samples(perfview_sample("Throw(Oops: no!);a!f;Thread (7) CPU=1ms", "0.25")));
  CHECK(events.source.metrics.at(0).format(events.view().total_weight()) == "0.25");
  CHECK(events.stacks() == Stacks{{"a!f;Throw(Oops: no!)", 25}});
}

TEST_CASE("the filters of a saved view are named", "[profilers]") {
  const Loaded loaded = load_bytes(replace_all(perfview_specimen(), "</StackSource>", R"(</StackSource>
<StackWindowGuiState><FilterGuiState><Start><Value>0</Value></Start><GroupRegEx><Value>!=&gt;OTHER</Value></GroupRegEx>
<FoldPercent><Value>1</Value></FoldPercent><ExcludeRegEx><Value/><History><string>a</string></History></ExcludeRegEx>
</FilterGuiState></StackWindowGuiState>)"));
  CHECK(loaded.stacks() == load_bytes(perfview_specimen()).stacks());
  CHECK_THAT(loaded.messages(), has("view's Fold%, GroupPats, so"));
}

TEST_CASE("a fault in PerfView's tables or numbers is named", "[profilers]") {
  const auto error_with = [](std::string_view from, std::string_view to) {
    return load_error(replace_all(perfview_specimen(), from, to));
  };
  CHECK_THAT(error_with("CallerID=\"-1\"", "CallerID=\"1\""), has("among its own callers"));
  CHECK_THAT(error_with("StackID=\"3\"", "StackID=\"2000000000\""), has("stack 2000000000 is used"));
  CHECK_THAT(error_with("FrameID=\"6\"", "FrameID=\"7\""), has("stack 3 has frame 7"));
  CHECK_THAT(error_with("2.500", "-2.500"), has("line 23") && has("negative"));
  for (const std::string metric : {"NaN", "1e99", "", "1,000.5"})
    CHECK_THAT(error_with("2.500", metric), has("line 23") && has("no number"));
  CHECK_THAT(load_error(replace_all(perfview_json_specimen(), "\"BROKEN\"", "[]")), has("other than a frame's name"));
  CHECK_THAT(load_error(R"({"StackSource":{"Samples":[{"Stack":"a"}]}})"), has("list of names"));
}

}  // namespace t2s::test
