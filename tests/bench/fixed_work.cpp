// Does a fixed amount of work under a deep stack, and prints the nanoseconds that it took: elapsed, and on the CPU.
// Usage: fixed_work compute|sleep
#include <array>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <string_view>
#include <thread>

namespace {

volatile std::uint64_t work_result = 0;

void multiply(int steps) {
  std::uint64_t value = work_result;
  for (int step = 0; step < steps; ++step) value = (value * 6364136223846793005ULL) ^ (value >> 29);
  work_result = value;
}

// The frames together are larger than what either recorder copies of a stack.
// NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline]] void descend(int depth, bool sleeps) {
  std::array<volatile char, 512> room{};
  if (depth > 0) {
    descend(depth - 1, sleeps);
  } else if (sleeps) {
    for (int round = 0; round < 2000; ++round) {
      multiply(20'000);
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  } else {
    multiply(150'000'000);
  }
  work_result = work_result + static_cast<std::uint64_t>(room.back());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  descend(40, std::string_view(argv[1]) == "sleep");
  std::cout << std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() << ' '
            << (std::clock() - cpu_start) * (1'000'000'000 / CLOCKS_PER_SEC) << '\n';
}
