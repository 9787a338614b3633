// Functions of many kinds that a compiler inlines. Of the time in `rounds`, `third` has about a third.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace shapes {
namespace {

[[gnu::always_inline]] inline std::uint64_t third(std::uint64_t value, int steps) {
  for (int step = 0; step < steps; ++step) value = value * value + 1;
  return value;
}

}  // namespace

struct Mixer {
  [[gnu::always_inline]] void stir(int steps) {
    for (int step = 0; step < 2 * steps; ++step) state = state * state + 3;
  }
  std::uint64_t state = 0;
};

[[gnu::noinline]] std::uint64_t rounds(int count, int steps) {
  Mixer mixer;
  for (int round = 0; round < count; ++round) {
    mixer.state = third(mixer.state, steps);
    mixer.stir(steps);
  }
  return mixer.state;
}

[[gnu::noinline]] std::size_t tally(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end(), [](int a, int b) { return a % 7 < b % 7; });
  std::map<std::string, int> counts;
  for (const int number : numbers) ++counts[std::to_string(number)];
  return counts.size();
}

}  // namespace shapes

int main(int argc, char** argv) {
  const int count = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 1;
  const std::uint64_t result = shapes::rounds(count, 1000 * argc) + shapes::tally({count, argc, 3});
  std::puts(std::to_string(result).c_str());
}
