#include <random>

#include "readers/perf_script/line_ends.hpp"
#include "support/catch.hpp"

namespace t2s::test {

TEST_CASE("line ends are found at every place of a text, however close together", "[perf]") {
  std::mt19937 random(1);
  std::vector<std::uint32_t> room;
  for (const unsigned bytes_per_line : {200U, 30U, 2U, 1U}) {
    for (std::uint32_t size = 0; size < 9000; size += size < 300 ? 1 : 949) {
      // This byte differs from a line feed only in its highest bit.
      std::string text(size, '\x8A');
      std::vector<std::uint32_t> expected;
      for (std::uint32_t place = 0; place < size; ++place) {
        if (random() % bytes_per_line == 0) text[expected.emplace_back(place)] = '\n';
      }
      const auto found = perf::find_line_ends(text, room);
      REQUIRE(std::vector(found.begin(), found.end()) == expected);
    }
  }
}

}  // namespace t2s::test
