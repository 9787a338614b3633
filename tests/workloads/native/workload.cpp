// A native program to record with perf. Usage: workload split|varied|waits SECONDS [EXTRA]
// Build it with -O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls.
#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace workload {

thread_local volatile std::uint64_t sink = 0;

// A chain of multiplications in a register takes the same time in every copy. A loop through memory does not.
[[gnu::always_inline]] inline void mix(int steps) {
  std::uint64_t value = sink;
  for (int step = 0; step < steps; ++step) value = (value * 6364136223846793005ULL) ^ (value >> 29);
  sink = value;
}

// These take those shares of the time, unless EXTRA slows the last one down. A round spans many samples, so that
// it cannot fall into step with them.
[[gnu::noinline]] void sixty() { mix(6'000'000); }
[[gnu::noinline]] void thirty() { mix(3'000'000); }
[[gnu::noinline]] void ten(int extra) { mix(1'000'000 * (1 + extra)); }

// Deep stacks that keep changing: most calls take a usual path and a few branch off, as in a real service.
constexpr std::size_t stage_count = 600;
using Stage = void (*)(std::uint64_t state, std::size_t depth);
extern const std::array<Stage, stage_count> stages;

template <std::size_t Number>
struct RequestStage {
  [[gnu::noinline]] static void handle(std::uint64_t state, std::size_t depth) {
    if (depth == 0) return mix(2000);
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    const std::size_t branch = (state >> 32) % 12 == 0 ? 1 + (state >> 62) : 0;
    stages[(depth * 17 + branch * 101) % stage_count](state, depth - 1);
    sink = sink + Number;
  }
};

template <std::size_t... Numbers>
constexpr std::array<Stage, stage_count> all_stages(std::index_sequence<Numbers...> /*numbers*/) {
  return {RequestStage<Numbers>::handle...};
}
const std::array<Stage, stage_count> stages = all_stages(std::make_index_sequence<stage_count>());

void run(bool varied, double seconds, int extra, std::uint64_t state) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (std::chrono::steady_clock::now() < end) {
    if (varied) {
      state = state * 2862933555777941757ULL + 3037000493ULL;
      stages[0](state, 16 + (state >> 60));
    } else {
      sixty();
      thirty();
      ten(extra);
    }
  }
}

[[gnu::noinline]] void nap() { std::this_thread::sleep_for(std::chrono::microseconds(500)); }

// Takes thousands of short naps between bits of work, which is more than -F 999 would sample. It prints how many
// nanoseconds all of it took, and how many of them were naps.
void wait_and_work(double seconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Clock::duration napping{};
  while (Clock::now() - start < std::chrono::duration<double>(seconds)) {
    mix(100'000);
    const Clock::time_point before = Clock::now();
    nap();
    napping += Clock::now() - before;
  }
  const auto nanoseconds = [](Clock::duration time) { return std::chrono::nanoseconds(time).count(); };
  std::cout << nanoseconds(Clock::now() - start) << ' ' << nanoseconds(napping) << '\n';
}

}  // namespace workload

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const bool varied = std::string_view(argv[1]) == "varied";
  const double seconds = std::stod(argv[2]);
  if (std::string_view(argv[1]) == "waits") {
    workload::wait_and_work(seconds);
    return 0;
  }
  const int extra = argc > 3 ? std::stoi(argv[3]) : 0;
  std::vector<std::thread> threads;
  for (std::uint64_t seed = 1; seed <= (varied ? 4 : 1); ++seed)
    threads.emplace_back(workload::run, varied, seconds, extra, seed);
  for (std::thread& thread : threads) thread.join();
}
