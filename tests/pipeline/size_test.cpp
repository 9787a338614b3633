#include <random>

#include "pipeline/size_search.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::test {
namespace {

// A third of the time is in one stack, and the rest is spread over many, under eight leaves.
std::string varied_trace(int threads = 2) {
  std::mt19937 random(1);
  std::string text;
  for (int sample = 0; sample < 3000; ++sample) {
    text += formatted("t {} {}.{:03}: 1000000 cpu-clock:\n", 1 + sample % threads, sample / 1000, sample % 1000);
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
                                                          {100'000, "no timeline"},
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

TEST_CASE("an output that gave up detail fills most of its limit", "[pipeline]") {
  // In a speedscope file a thread keeps its timeline or loses it as a whole, so it takes many to use up the room.
  const std::string trace = varied_trace(100);
  for (const char* name : {"out.json", "out.json.gz", "out.chromium.json", "out.folded", "out.pb.gz"}) {
    Options options;
    options.output = name;
    const std::size_t whole = convert_bytes(trace, options).size();
    for (std::uint64_t limit = whole - 1; limit > whole / 30; limit /= 3) {
      options.max_size = limit;
      const std::size_t size = convert_bytes(trace, options).size();
      CAPTURE(name, limit);
      CHECK(size <= limit);
      CHECK(size >= limit * 8 / 10);
    }
  }
}

TEST_CASE("the search for a size needs few tries, and returns only what it has seen to fit", "[pipeline]") {
  int tries = 0;
  const auto size_at = [&](std::uint64_t amount) {
    ++tries;
    return amount > 2'000'000 ? UINT64_MAX : 100 + amount;
  };
  const std::uint64_t amount = largest_fitting_amount(0, 1'000'000'000, 1'000'000, size_at).value_or(0);
  CHECK(amount >= 899'900);
  CHECK(amount <= 999'900);
  CHECK(tries <= 8);
  CHECK_FALSE(largest_fitting_amount(0, 1000, 99, size_at));
  // A large fixed part is no reason to stop early.
  CHECK(largest_fitting_amount(0, 9999, 10'000, [](std::uint64_t tried) { return 9000 + tried; }) >= 900);
  CHECK(largest_fitting_amount(0, 50, 1000, size_at) == 50);
  CHECK(largest_fitting_amount(0, 9999, 100, [](std::uint64_t tried) { return tried < 777 ? 1U : 101U; }) == 776);
}

TEST_CASE("light functions go before a heavy stack is touched", "[pipeline]") {
  std::string folded = "main;hot;leaf 1000000\n";
  for (int number = 0; number < 200; ++number) folded += formatted("main;hot;f{} 1\n", number);
  const Stacks stacks = all_stacks(parse_speedscope(convert_bytes(folded, limited(2000))));
  CHECK(stacks.at("main;hot;leaf") == 1'000'000);
  // Of functions that weigh the same, as many stay as there is room for.
  CHECK(stacks.size() > 20);
  CHECK(stacks.at("main;hot;[small]") == static_cast<std::int64_t>(202 - stacks.size()));
  CHECK(total_of(stacks) == 1'000'200);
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

TEST_CASE("a deep stack is shortened also where a window has only the end of its sample", "[pipeline]") {
  std::string text = "app 1/1 1.0: 1000000000 cpu-clock:\n";
  for (int depth = 0; depth < 6000; ++depth) text += "\t10 f (/opt/app)\n";
  Sandbox box;
  box.write("deep", text + "\n");
  const Ran ran = box.run("t2s deep -o - --from 0.5s");
  CHECK_THAT(ran.err, has("[too deep]"));
  CHECK(parse_speedscope(ran.out).front().depth == 5000);
}

}  // namespace t2s::test
