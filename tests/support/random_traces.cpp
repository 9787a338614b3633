#include "random_traces.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <string_view>

#include "specimens.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {

const std::vector<std::string>& hostile_names() {
  // clang-format off
  static const std::vector<std::string> names{
      "main", "work", "#", "# x", "#12 0.345 x", "$", "$ ls", "me@host:~$ ls", "PS C:\\> dir", "> quote", "{", "{main}",
      R"({"shared":{"frames":)", "[", "[{\"ph\":", "[no stack]", "[unknown]", "[self]", "<html>", "<?xml", "<svg ", "12",
      "1:a", "a 12", "a 12 ", "a 1.5", "a 1 2", "a [1 2]", " ", " a", "a\tb", "a\nb", "a\rb", "a;b", ";", "_[k]", "f_[k]",
      "f_[0]", "a!b", "a!?", "?!?", "!", "save!", "module App", "Process app", "Thread (1)", "Total time: all of it",
      "t 5 1.5: x: y", "app 12 cycles: ffffffff81000010 f (/a)", "2026-03-01T10:00:00Z x", "10:00:00", "web-1  | x",
      "a.folded:b", "MDMP", "PERFILE2", "Nettrace", "PK\3\4", "\x1B[31mred\x1B[0m", "\xEF\xBB\xBF# x", "\xEF\xBB\xBF",
      "version https://git-lfs", "Attaching 1 probe...", "@[a]:", "a · b", "a (3)", "größe 計算", std::string("a\0b", 3)};
  // clang-format on
  return names;
}

std::string speedscope_of_one_stack(const std::vector<std::string>& names, int weight) {
  nlohmann::json file;
  nlohmann::json stack;
  for (const std::string& name : names) {
    stack.push_back(stack.size());
    file["shared"]["frames"].push_back({{"name", name}});
  }
  nlohmann::json& profile = file["profiles"][0];
  profile["samples"][0] = stack;
  profile["weights"][0] = weight;
  return file.dump();
}

std::string RandomTraces::perf_text() {
  constexpr std::array<std::string_view, 5> threads{"app 10/10", "worker 1 10/11", "app 20/20", "a · b (3) 30/31",
                                                    "{ 40/40"};
  constexpr std::array<std::string_view, 10> frames{
      "1510 main+0x3 (/opt/app)",
      "1610 solve+0x3 (/opt/app)",
      "1710 solve+0x3 (/opt/libother.so)",
      "2000 # x+0x1 (/opt/app)",
      "9000 [unknown] (/usr/lib/libc.so.6)",
      "9100 inflate+0x9 (/usr/lib/libz.so.1)",
      "9200 [unknown] ([unknown])",
      "7f0000001006 instance void [Web] Shop.Cart::Add(string)[Optimized] (/tmp/perf-10.map)",
      "7f0000002006 void [System.Linq] System.Linq.Enumerable::Sum(int32)[Optimized] (/tmp/perf-10.map)",
      "ffffffff81000010 schedule+0x1 ([kernel.kallsyms])"};
  const bool has_lines = one_in(2);
  const std::size_t thread_count = 1 + below(threads.size());
  const std::size_t sample_count = 1 + below(30);
  std::string text;
  for (std::size_t sample = 0; sample < sample_count; ++sample) {
    const std::string_view thread = threads[below(thread_count)];
    text += formatted("{} [000] 5.{:03}000: {} cpu-clock: \n", thread, sample, one_in(3) ? 500'000 : 1'000'000);
    for (std::size_t depth = below(5) + (sample == 0 ? 1 : 0); depth > 0; --depth) {
      text += formatted("\t{}\n", frames[below(frames.size())]);
      const std::string_view file = one_in(4) ? "inline.h" : "app.cpp";
      if (has_lines && !one_in(4)) text += formatted("  {}:{}\n", file, 1 + below(3));
    }
    text += "\n";
  }
  return text;
}

std::string RandomTraces::speedscope_file() {
  nlohmann::json file;
  file["exporter"] = one_in(3) ? "py-spy" : "other";
  const std::size_t frame_count = 1 + below(6);
  for (std::size_t index = 0; index < frame_count; ++index) {
    nlohmann::json& frame = file["shared"]["frames"][index];
    frame["name"] = one_in(4) ? "run" : hostile_name();
    if (one_in(3)) frame["file"] = one_in(2) ? "src/a.py" : hostile_name();
    if (one_in(3)) frame["line"] = below(4);
    if (one_in(6)) frame["col"] = below(4);
  }
  constexpr std::array<std::string_view, 3> units{"none", "bytes", "microseconds"};
  const std::string_view unit = units[below(units.size())];
  for (std::size_t profiles = 1 + below(3); profiles > 0; --profiles) {
    nlohmann::json profile{{"name", hostile_name()}, {"unit", unit}};
    for (std::size_t samples = 1 + below(4); samples > 0; --samples) {
      nlohmann::json& stack = profile["samples"].emplace_back(nlohmann::json::array());
      for (std::size_t depth = below(4); depth > 0; --depth) stack.push_back(below(frame_count));
      profile["weights"].push_back(1 + below(1000));
    }
    file["profiles"].push_back(profile);
  }
  return file.dump();
}

std::string RandomTraces::any_trace() {
  switch (below(12)) {
    case 0: return nettrace_specimen();
    case 1: return one_in(2) ? kernel_nettrace_specimen() : etl_specimen();
    default: return one_in(2) ? perf_text() : speedscope_file();
  }
}

}  // namespace t2s::test
