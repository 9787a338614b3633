#include <random>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::test {
namespace {

// Two threads: a third of the time in one stack, and the rest spread over many, under eight leaves.
std::string varied_trace() {
  std::mt19937 random(1);
  std::string text;
  for (int sample = 0; sample < 3000; ++sample) {
    text += formatted("t {} {}.{:03}: 1000000 cpu-clock:\n", 1 + sample % 2, sample / 1000, sample % 1000);
    if (sample % 3 == 0) {
      text += "\t1 hot\n\t2 path\n\t3 main\n\n";
      continue;
    }
    text += formatted("\t1 leaf{}\n", random() % 8);
    for (int depth = 0; depth < 6; ++depth) text += formatted("\t2 middle{}\n", random() % 3);
    text += "\t3 main\n\n";
  }
  return text;
}

Options limited(std::uint64_t size) {
  Options options;
  options.max_size = size;
  return options;
}

}  // namespace

TEST_CASE("detail is given up in order, and totals stay exact", "[pipeline]") {
  const std::string trace = varied_trace();
  const std::string whole = convert_bytes(trace);
  const std::vector<ParsedProfile> exact = parse_speedscope(whole);
  CHECK(convert_bytes(trace, limited(whole.size())) == whole);

  for (const auto& [size, remark] :
       std::vector<std::pair<std::uint64_t, std::string>>{{whole.size() * 2 / 3, "time order kept only to"},
                                                          {100'000, "no time order"},
                                                          {10'000, "callers under"},
                                                          {700, "functions under"}}) {
    CAPTURE(size);
    const std::string json = convert_bytes(trace, limited(size));
    CHECK(json.size() <= size);
    const std::vector<ParsedProfile> profiles = parse_speedscope(json);
    REQUIRE(profiles.size() == 2);
    for (std::size_t thread = 0; thread < 2; ++thread) {
      CHECK_THAT(profiles[thread].name, has(remark));
      CHECK((profiles[thread].type == "evented") == (size > 100'000));
      CHECK(total_of(profiles[thread].stacks) == total_of(exact[thread].stacks));
      if (size >= 100'000) CHECK(profiles[thread].stacks == exact[thread].stacks);
      if (size >= 10'000) CHECK(self_of(profiles[thread].stacks) == self_of(exact[thread].stacks));
      if (size >= 10'000) CHECK(profiles[thread].stacks.at("main;path;hot") == 500'000'000);
    }
  }
  CHECK_THROWS_WITH(convert_bytes(trace, limited(100)), has("cannot be met"));
}

TEST_CASE("light functions go before a heavy stack is touched", "[pipeline]") {
  std::string folded = "main;hot;leaf 1000000\n";
  for (int number = 0; number < 200; ++number) folded += formatted("main;hot;f{} 1\n", number);
  CHECK(all_stacks(parse_speedscope(convert_bytes(folded, limited(2000)))) ==
        Stacks{{"main;hot;leaf", 1'000'000}, {"main;hot;[small]", 200}});
}

TEST_CASE("light threads and processes go where they would leave no room for stacks", "[pipeline]") {
  std::string trace = "big 1/1 1.0: 5000000 cycles:\n\t1 hot\n\t2 main\n\n";
  for (int tid = 2; tid <= 2001; ++tid)
    trace += formatted("p{0} {0}/{0} 1.0: {0} cycles:\n\t1 cold\n\t2 main\n\n", tid);
  const std::int64_t light = 2001 * 2002 / 2 - 1;

  Options options = limited(50'000);
  options.all_threads = true;
  options.format = "html";
  const std::string page = convert_bytes(trace, options);
  CHECK(page.size() <= 50'000);
  CHECK_THAT(with_blocks_unpacked(page),
             has("lightest threads shown as [small]") && has("big (1)") && has("\"cold\"") && !has("callers under"));

  const std::vector<ParsedProfile> profiles = parse_speedscope(convert_bytes(trace, limited(20'000)));
  CHECK(all_stacks(profiles) == Stacks{{"main;hot", 5'000'000}, {"main;cold", light}});
  CHECK(profiles.size() > 20);
  CHECK(profiles.at(0).name.starts_with("big (1)"));
  CHECK(profiles.at(1).name.starts_with("[small] · [small]"));
  CHECK(profiles.at(2).name.starts_with("p2001 (2001)"));
}

TEST_CASE("the limit is on the file as written, in every format", "[pipeline]") {
  const std::string trace = varied_trace();
  for (const std::string& format : output_format_names()) {
    for (const char* name : {"out", "out.gz"}) {
      Options options;
      options.format = format;
      options.output = name;
      options.jobs = 2;
      options.max_size = convert_bytes(trace, options).size() * 9 / 10;
      CAPTURE(format, name);
      CHECK(convert_bytes(trace, options).size() <= options.max_size);
    }
  }
}

TEST_CASE("a stack too deep for the viewer is shortened, with its ends kept", "[pipeline]") {
  std::string deep = "root";
  for (int depth = 0; depth < 50'000; ++depth) deep += ";f";
  Sandbox box;
  box.write("deep", deep + ";leaf 3\n");
  const Ran ran = box.run("t2s deep -o - --thread-frames root");
  CHECK_THAT(ran.err, has("the middle of 1 sample is replaced by [too deep]"));
  const ParsedProfile profile = parse_speedscope(ran.out).front();
  CHECK(profile.depth == 5000);
  CHECK(self_of(profile.stacks) == Stacks{{"leaf", 3}});
  CHECK(profile.stacks.begin()->first.starts_with("Thread (?);root;f"));
  CHECK(box.run("t2s deep -o - --format folded").out == deep + ";leaf 3\n");
  CHECK(box.run("t2s deep -o - --format folded --collapse-recursion --invert").out == "leaf;f;root 3\n");
}

}  // namespace t2s::test
