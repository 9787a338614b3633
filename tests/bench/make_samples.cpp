// Writes a nettrace and a perf.data of the same made-up samples, which are the same on every run, for counting
// instructions. Usage: make_samples NETTRACE PERF_DATA
#include <random>
#include <vector>

#include "support/nettrace_builder.hpp"
#include "support/perf_data_builder.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/file.hpp"

namespace {

constexpr std::uint64_t first_function = 0x10000;
constexpr std::uint64_t function_size = 0x100;
constexpr std::uint64_t function_count = 400;
constexpr std::uint64_t thread_count = 16;

// Most calls take a usual path and a few branch off.
std::vector<std::uint64_t> varied_stack(std::mt19937_64& random) {
  std::vector<std::uint64_t> stack(16 + random() % 24);
  for (std::size_t index = 0; index < stack.size(); ++index) {
    const std::uint64_t branch = random() % 16 == 0 ? 1 + random() % 3 : 0;
    stack[index] = first_function + ((stack.size() - index) * 7 + branch * 101) % function_count * function_size + 0x20;
  }
  return stack;
}

void write_whole(const char* path, const std::string& bytes) {
  t2s::OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  t2s::test::NettraceBuilder nettrace;
  t2s::test::PerfDataBuilder perf;
  perf.map({"/opt/shop", first_function, function_count * function_size});
  std::mt19937_64 random(thread_count);
  std::vector<std::vector<std::uint64_t>> stacks(thread_count);
  for (std::uint64_t round = 0; round < 5000; ++round) {
    for (std::uint64_t thread = 0; thread < thread_count; ++thread) {
      if (round == 0 || random() % 6 == 0) stacks[thread] = varied_stack(random);
      const std::uint64_t time = 1000 * (round + 1) + thread;
      nettrace.sample(thread + 1, time, stacks[thread]);
      perf.sample({.time = time, .chain = stacks[thread], .tid = static_cast<std::int32_t>(10 + thread)});
    }
    if (round % 100 != 99) continue;
    nettrace.sequence_point();
    perf.finish_round();
  }
  std::vector<t2s::test::EmbeddedSymbol> symbols;
  for (std::uint64_t function = 0; function < function_count; ++function) {
    symbols.push_back({function * function_size, function_size, t2s::formatted("Handle{}", function)});
    nettrace.method(first_function + function * function_size, symbols.back().name);
  }
  write_whole(argv[1], nettrace.finish());
  write_whole(argv[2], perf.symbols("/opt/shop", symbols).file());
}
