// Writes `perf script` text of a large program for the benchmark: 20,000 functions, and a third of the samples in a
// stack that no earlier one had. Usage: make_perf_text FILE MEGABYTES
#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/file.hpp"

namespace {

constexpr std::uint32_t function_count = 20'000;

using Stack = std::vector<std::uint32_t>;  // outermost first

// A new stack leaves a known one somewhere, and goes on through functions that each have four callees.
Stack branch_off(Stack stack, std::mt19937_64& random) {
  stack.resize(1 + random() % stack.size());
  for (const std::size_t depth = std::max(stack.size() + 4, 20 + random() % 21); stack.size() < depth;)
    stack.push_back(static_cast<std::uint32_t>((stack.back() * 7919 + 1 + random() % 4 * 4999) % function_count));
  return stack;
}

std::string frame_line(std::uint32_t function) {
  return t2s::formatted("\t    {:x} shop::module{}::Stage{}::handle{}+0x{:x} (/opt/shop/lib/libpart{}.so)\n",
                        0x7F3A00000000 + std::uint64_t{function} * 0x200, function % 97, function % 1009, function,
                        0x10 + function % 0x1F0, function % 23);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  t2s::OutputFile file(argv[1]);
  const std::uint64_t wanted = std::stoull(argv[2]) * 1'000'000;
  std::vector<std::string> lines;
  for (std::uint32_t function = 0; function < function_count; ++function) lines.push_back(frame_line(function));
  std::mt19937_64 random(wanted);
  std::vector<Stack> stacks{{0}};
  std::string text;
  for (std::uint64_t sample = 0, written = 0; written < wanted; ++sample) {
    std::size_t chosen = random() % stacks.size();
    if (random() % 3 == 0 || chosen == 0) {
      stacks.push_back(branch_off(stacks[chosen], random));
      chosen = stacks.size() - 1;
    }
    text = t2s::formatted("shop 100/{} {}.{:06}:    1000000 cpu-clock: \n", 101 + sample % 8, 5000 + sample / 8000,
                          sample % 8000 * 125);
    std::for_each(stacks[chosen].rbegin(), stacks[chosen].rend(), [&](std::uint32_t frame) { text += lines[frame]; });
    file.write(text += '\n');
    written += text.size();
  }
  file.commit();
}
