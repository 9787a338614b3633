// Seeded traces for property tests. The same seed gives the same trace on every system.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace t2s::test {

// Names that look like the syntax of some format, or like something that a log adds.
const std::vector<std::string>& hostile_names();

std::string speedscope_of_one_stack(const std::vector<std::string>& names, int weight);

class RandomTraces {
 public:
  explicit RandomTraces(unsigned seed) : random_(seed) {}

  bool one_in(std::size_t chances) { return below(chances) == 0; }
  std::size_t below(std::size_t bound) { return random_() % bound; }

  // Several processes and threads, with kernel, library, managed and unnamed frames, and sometimes source lines.
  std::string perf_text();
  // Hostile names for frames and threads, some with files and lines.
  std::string speedscope_file();
  // One of the above, or a specimen of a binary format.
  std::string any_trace();

 private:
  const std::string& hostile_name() { return hostile_names()[below(hostile_names().size())]; }

  std::mt19937 random_;
};

}  // namespace t2s::test
