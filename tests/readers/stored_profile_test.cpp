// A speedscope file of ours answers as its trace would.
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/random_traces.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// The rows and the total of `top`, or the fact that it has nothing to show.
std::string top_rows_of(Sandbox& box, const std::string& name, const std::string& arguments) {
  const Ran ran = box.run("t2s top --json " + name + " " + arguments);
  if (ran.status != 0) return "status " + std::to_string(ran.status);
  nlohmann::json report = nlohmann::json::parse(ran.out);
  report.erase("about");
  return report.dump();
}

std::string edited(const std::string& file, const char* pointer, const nlohmann::json& value) {
  nlohmann::json json = nlohmann::json::parse(file);
  json.at(nlohmann::json::json_pointer(pointer)) = value;
  return json.dump();
}

Options needing_lines() {
  Options options;
  options.report.subject = TopSubject::line;
  return options;
}

}  // namespace

TEST_CASE("reports, presets and patterns give the same on our file as on its trace", "[imports]") {
  const std::vector<std::string> subjects{"function", "module", "thread", "process", "line", "file"};
  const std::vector<std::string> options{"--preset my-code",
                                         "--preset modules",
                                         "--include 'solve|Work|run'",
                                         "--exclude 'Cart\\.Add|inflate'",
                                         "--exclude-leaf '!\\?'",
                                         "--focus 'main|Main|run'",
                                         "--fold 'solve|run' --collapse-recursion",
                                         "--group 'lib\\w+.*->libraries'",
                                         "--no-waits",
                                         "--invert --thread-frames leaf",
                                         "--process app",
                                         "--thread 11",
                                         "--min-percent 20"};
  Sandbox box;
  std::size_t with_rows = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomTraces random(seed);
    box.write("trace", random.any_trace());
    REQUIRE(box.run("t2s trace -o stored").status == 0);
    for (const std::string& subject : subjects) {
      const std::string arguments =
          "--by " + subject + " " + (random.one_in(4) ? "" : options[random.below(options.size())]);
      CAPTURE(seed, arguments, box.read("stored"));
      const std::string expected = top_rows_of(box, "trace", arguments);
      CHECK(top_rows_of(box, "stored", arguments) == expected);
      if (contains(expected, "\"self\"")) ++with_rows;
    }
  }
  CHECK(with_rows > 150);
}

TEST_CASE("our file comes back byte for byte, with its threads or summed", "[imports]") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomTraces random(seed);
    Options options;
    options.all_threads = random.one_in(2);
    const std::string once = convert_bytes(random.any_trace(), options);
    const std::string twice = convert_bytes(once);
    CAPTURE(seed, once, twice);
    // A summed file cannot tell processes of one name apart, so its title may change once.
    CHECK((options.all_threads ? convert_bytes(twice) == twice : twice == once));
    CHECK(all_stacks(parse_speedscope(twice)) == all_stacks(parse_speedscope(once)));
  }
}

TEST_CASE("a trace passes the gate against its own stored baseline", "[imports]") {
  Sandbox box;
  box.write("a", read_unpacked(project_path("tests/data/allocations.nettrace.gz")));
  REQUIRE(box.run("t2s a --metric alloc -o al.json").status == 0);
  const Ran ran = box.run("t2s diff al.json a --metric alloc --preset my-code --fail-over 0.001");
  CHECK(ran.status == 0);
  CHECK(top_rows_of(box, "al.json", "--preset my-code") == top_rows_of(box, "a", "--metric alloc --preset my-code"));
}

TEST_CASE("ids, numbers of samples and what the profile says of itself come back", "[imports]") {
  Options options;
  options.title = "Checkout";
  options.notes = {"after the fix"};
  options.reshaping.invert = true;
  const Loaded trace = load_bytes(nettrace_specimen());
  const Loaded stored = load_bytes(convert_bytes(nettrace_specimen(), options));
  CHECK(stored.messages().empty());
  CHECK(stored.source.sample_counts == SampleCounts::per_thread);
  CHECK(stored.view().total_samples() == trace.view().total_samples());
  CHECK(stored.view().metric.role == MetricRole::wall);
  const About& about = stored.source.about;
  CHECK(about.inputs.at(0).format == "nettrace");
  CHECK(about.span == trace.source.about.span);
  CHECK(about.options.at(0).option == "--invert");
  CHECK(about.title == "Checkout");
  CHECK(about.notes == options.notes);
  CHECK(load_bytes(convert_bytes(folded_specimen())).source.sample_counts == SampleCounts::none);
}

TEST_CASE("a summed file's process frames become processes again", "[imports]") {
  const std::string trace =
      "app 10/10 5.001000: 1000 cpu-clock:\n\t10 f (/app)\n\napp 10/11 5.002000: 1000 cpu-clock:\n\t10 f (/app)\n\n"
      "db 20/20 5.003000: 500 cpu-clock:\n\t10 g (/db)\n\n";
  Options summed;
  summed.all_threads = true;
  const std::string file = convert_bytes(trace, summed);
  CHECK(all_stacks(parse_speedscope(file)) == Stacks{{"Process app;f", 2000}, {"Process db;g", 500}});
  const Loaded stored = load_bytes(file);
  CHECK(stored.source.threads_summed);
  CHECK(stored.stacks() == Stacks{{"app!f", 2000}, {"db!g", 500}});
  Stacks samples;
  for (const Track& track : stored.source.tracks)
    samples[stored.source.process_of(track).label()] = static_cast<Weight>(track.samples());
  CHECK(samples == Stacks{{"app (10)", 2}, {"db (20)", 1}});
  // A name alone makes no process.
  CHECK(load_bytes(convert_bytes("Process a;f 1\nProcess b;f 2\n", summed)).stacks() ==
        Stacks{{"Process a;f", 1}, {"Process b;f", 2}});
}

TEST_CASE("the viewer gets functions with their lines, and a command line is stored only on request", "[imports]") {
  const std::string file = convert_bytes(R"({"shared":{"frames":[{"name":"f","file":"a.js","line":10,"col":4}]},
    "profiles":[{"samples":[[0]],"weights":[1]}]})");
  CHECK_THAT(file, has(R"({"name":"f","file":"a.js","line":10,"col":4})"));
  CHECK(load_bytes(convert_bytes(perf_specimen()), needing_lines()).source.frames.has_lines());
  CHECK_FALSE(load_bytes(convert_bytes(perf_specimen())).source.frames.has_lines());

  Options keeping;
  keeping.keep_command_line = true;
  const Loaded trace = load_bytes(nettrace_specimen(), keeping);
  const std::string& command_line = trace.source.process_of(trace.source.tracks.at(0)).command_line;
  REQUIRE_FALSE(command_line.empty());
  CHECK(load_bytes(convert_bytes(nettrace_specimen(), keeping), keeping).source.processes.at(0).command_line ==
        command_line);
  CHECK_THAT(convert_bytes(nettrace_specimen()), !has("command_line"));
}

TEST_CASE("a key of a later version, or one that does not fit, costs a warning and no weight", "[imports]") {
  const std::string file = convert_bytes(perf_specimen());
  const Stacks stacks = load_bytes(file).stacks();
  const auto warning_for = [&](const char* pointer, const nlohmann::json& value) {
    const Loaded loaded = load_bytes(edited(file, pointer, value), needing_lines());
    CHECK(loaded.stacks() == stacks);
    CHECK_FALSE(loaded.damaged());
    return loaded.messages();
  };
  CHECK_THAT(warning_for("/trace2speedscope/version", 3), has("version 3") && has("plain speedscope"));
  CHECK_THAT(warning_for("/trace2speedscope/frame_facts", nlohmann::json::array()), has("frames do not fit"));
  CHECK_THAT(warning_for("/trace2speedscope/frame_facts/0", 99), has("out of range"));
  CHECK_THAT(warning_for("/trace2speedscope/facts/0/kind", "new"), has("unknown kind"));
  CHECK_THAT(warning_for("/trace2speedscope/threads/0", "x"), has("plain speedscope"));
  CHECK_THAT(warning_for("/trace2speedscope/lines/stacks/0", 0), has("stacks do not fit"));
  CHECK_THAT(warning_for("/trace2speedscope/lines/profiles/0/weights/0", 1), has("lines do not fit"));
}

TEST_CASE("the smallest size limit leaves our key out", "[imports]") {
  Options options;
  options.max_size = 520;
  const std::string file = convert_bytes(nettrace_specimen(), options);
  CHECK_FALSE(nlohmann::json::parse(file).contains("trace2speedscope"));
  CHECK(load_bytes(file).view().total_weight() == load_bytes(nettrace_specimen()).view().total_weight());
}

}  // namespace t2s::test
