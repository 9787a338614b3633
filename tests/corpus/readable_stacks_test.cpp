// The stacks of the readable view, on recordings whose causes are known.
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/readable.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/known_waits.hpp"
#include "trace2speedscope/transforms/pattern.hpp"

namespace t2s::test {
namespace {

constexpr std::array recordings_with_causes{
    "causes/cpu.nettrace.gz",          "causes/cputpl.nettrace.gz",         "causes/gc.nettrace.gz",
    "causes/jit.nettrace.gz",          "causes/lock.nettrace.gz",           "causes/names.nettrace.gz",
    "causes/spin.nettrace.gz",         "causes/starveev.nettrace.gz",       "causes/throw.nettrace.gz",
    "causes/offcpu-dwarf.perf.txt.gz", "causes/orders.srcline.perf.txt.gz", "causes/words.rust-v0.perf.txt.gz",
    "nettrace/webapi.nettrace.gz"};

Stacks readable_stacks_of(const std::string& path, const Options& options = {}) {
  StackSource source = load_file(path, options).source;
  make_stacks_readable(source);
  return stacks_by_readable_name(source);
}

double milliseconds_in(const Stacks& stacks, const std::string& pattern) {
  const Pattern wanted(pattern);
  Weight sum = 0;
  for (const auto& [stack, weight] : stacks) sum += wanted.matches(stack) ? weight : 0;
  return static_cast<double>(sum) / ms;
}

bool ends_in_wait(const StackSource& source, const ReadableStacks& readable, StackId old) {
  return is_wait(source.frames.marker_of(readable.stacks[readable.ids[index_of(old)]].frame));
}

std::uint32_t median_depth(const std::map<std::uint32_t, Weight>& weight_by_depth) {
  Weight rest = 0;
  for (const auto& entry : weight_by_depth) rest += entry.second;
  rest /= 2;
  for (const auto& [depth, weight] : weight_by_depth) {
    if (weight > rest) return depth;
    rest -= weight;
  }
  return 0;
}

struct MedianDepths {
  std::uint32_t by_weight;
  std::uint32_t by_stack;
};

MedianDepths median_depths(const StackSource& source) {
  const std::vector<std::uint32_t> depths = source.stacks.depths();
  std::map<std::uint32_t, Weight> weights;
  std::map<std::uint32_t, Weight> counts;
  for (const Run& total : MetricView(source).stack_totals()) {
    weights[depths[index_of(total.stack)]] += total.weight;
    ++counts[depths[index_of(total.stack)]];
  }
  return {median_depth(weights), median_depth(counts)};
}

}  // namespace

TEST_CASE("readable stacks keep the total, hold no plumbing and do not change again", "[corpus]") {
  const auto folder = corpus_path("");
  if (!folder) return;
  const Pattern plumbing(
      R"(MethodBuilder|StateMachineBox|ExecutionContext\.|RunContinuations|PollGC|PortableThreadPool|ThreadPoolWorkQueue|)"
      R"(StartCallback|LowLevelSpinWaiter|NativeRuntimeEventSource|stub \(gen|_M_run|__invoke|lang_start|start_thread)");
  for (const char* name : recordings_with_causes) {
    CAPTURE(name);
    StackSource source = load_file(*folder + name).source;
    const Weight total = MetricView(source).total_weight();
    make_stacks_readable(source);
    const Stacks once = stacks_by_readable_name(source);
    CHECK(total_of(once) == total);
    for (const auto& entry : once) {
      if (plumbing.matches(entry.first)) FAIL_CHECK(entry.first);
    }
    make_stacks_readable(source);
    CHECK(stacks_by_readable_name(source) == once);
  }
}

TEST_CASE("every well-known wait of a nettrace ends in a marker", "[corpus]") {
  const auto folder = corpus_path("");
  if (!folder) return;
  for (const std::string_view name : recordings_with_causes) {
    if (!contains(name, ".nettrace")) continue;
    CAPTURE(name);
    StackSource source = load_file(*folder + std::string(name)).source;
    const StackFlags known = waiting_stacks(source);
    const ReadableStacks readable = readable_stacks(source, {});
    Weight marked = 0;
    Weight unmarked = 0;
    for (const Run& total : MetricView(source).stack_totals()) {
      if (known[index_of(total.stack)])
        (ends_in_wait(source, readable, total.stack) ? marked : unmarked) += total.weight;
    }
    CHECK(marked > 0);
    CHECK(unmarked == 0);
  }
}

TEST_CASE("the working stacks of a web service are half as deep", "[corpus]") {
  const auto path = corpus_path("nettrace/webapi.nettrace.gz");
  if (!path) return;
  StackSource source = load_file(*path).source;
  const ReadableStacks readable = readable_stacks(source, {});
  replace_sampled_stacks(
      source, [&](StackId stack) { return ends_in_wait(source, readable, stack) ? StackId::dropped : stack; });
  const MedianDepths raw = median_depths(source);
  make_stacks_readable(source);
  const MedianDepths shown = median_depths(source);
  CHECK(shown.by_weight * 2 <= raw.by_weight);
  CHECK(shown.by_stack * 2 <= raw.by_stack);
}

TEST_CASE("an async method has all of its own work and none of its continuation's", "[corpus]") {
  const auto path = corpus_path("causes/names.nettrace.gz");
  if (!path) return;
  CHECK(milliseconds_in(readable_stacks_of(*path), R"(Orders\.LoadAsync;.*B\.Burn)") == Approx(115).margin(0.5));
}

TEST_CASE("idle threads are told from work and from the application's own waits", "[corpus]") {
  const auto folder = corpus_path("causes/");
  if (!folder) return;
  const Stacks cpu = readable_stacks_of(*folder + "cpu.nettrace.gz");
  const double not_idle = static_cast<double>(total_of(cpu)) / ms - milliseconds_in(cpu, R"(\[idle\]$)");
  CHECK(milliseconds_in(cpu, R"(Pricing\.Hash$)") > 0.75 * not_idle);

  const Stacks spin = readable_stacks_of(*folder + "spin.nettrace.gz");
  CHECK(milliseconds_in(spin, R"(^P\.FlagSpin$)") == Approx(2079).margin(1));
  CHECK(milliseconds_in(spin, R"(^P\.YieldSpin(;System\.Threading\.Thread\.Yield)?$)") == Approx(2062).margin(1));

  const Stacks lock = readable_stacks_of(*folder + "lock.nettrace.gz", with_metric("contention"));
  CHECK(lock.size() == 2);
  CHECK(milliseconds_in(lock, R"(^Shop\.Api\.(Ledger|Balance);\[lock\]$)") == Approx(8747).margin(1));
}

TEST_CASE("the reasons of native waits agree with the program's stopwatch", "[corpus]") {
  const auto folder = corpus_path("causes/");
  if (!folder) return;
  const Stacks stacks = readable_stacks_of(*folder + "offcpu-dwarf.perf.txt.gz", with_metric("wall"));
  CHECK(milliseconds_in(stacks, R"(compute;.*\[preempted\]$)") == Approx(402 - 200).epsilon(0.03));
  CHECK(milliseconds_in(stacks, R"(backoff;\[sleep\]$)") == Approx(323).epsilon(0.03));
  CHECK(milliseconds_in(stacks, R"(update_cache;\[(lock|I/O)\]$)") == Approx(430).epsilon(0.03));
  CHECK(milliseconds_in(stacks, R"(update_cache;\[lock\]$)") == Approx(20 * 20).epsilon(0.05));
  CHECK(milliseconds_in(stacks, R"(query_db;\[I/O\]$)") == Approx(211).epsilon(0.03));
}

}  // namespace t2s::test
