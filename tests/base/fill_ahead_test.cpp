#include "trace2speedscope/base/fill_ahead.hpp"

#include <numeric>
#include <vector>

#include "support/catch.hpp"
#include "trace2speedscope/base/error.hpp"

namespace t2s::test {
namespace {

struct Faults {
  int in_fill = -1;
  int in_use = -1;
};

// Passes 500 numbers through the slots, and checks that the first `count` arrive in order.
std::string outcome_of(Faults faults, unsigned jobs, std::size_t slot_count, std::size_t count) {
  std::vector<int> slots(slot_count);
  std::vector<int> used;
  int next = 0;
  const auto fill = [&](std::size_t slot) {
    if (next == faults.in_fill) throw Error("in fill");
    slots.at(slot) = next;
    return next++ < 500;
  };
  const auto use = [&](std::size_t slot) {
    if (slots.at(slot) == faults.in_use) throw Error("in use");
    used.push_back(slots[slot]);
  };
  std::string failure;
  try {
    fill_ahead(jobs, slots.size(), fill, use);
  } catch (const Error& error) {
    failure = error.message();
  }
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(used == expected);
  return failure;
}

}  // namespace

TEST_CASE("slots that are filled ahead are used in order, up to the earliest failure", "[base]") {
  for (const unsigned jobs : {1U, 2U}) {
    for (const std::size_t slot_count : {1U, 4U}) {
      CHECK(outcome_of({}, jobs, slot_count, 500).empty());
      CHECK(outcome_of({0}, jobs, slot_count, 0) == "in fill");
      CHECK(outcome_of({40}, jobs, slot_count, 40) == "in fill");
      CHECK(outcome_of({-1, 120}, jobs, slot_count, 120) == "in use");
      CHECK(outcome_of({121, 120}, jobs, slot_count, 120) == "in use");
    }
  }
}

}  // namespace t2s::test
