#include "trace2speedscope/base/ordered_work.hpp"

#include <numeric>
#include <thread>

#include "support/catch.hpp"
#include "trace2speedscope/base/error.hpp"

namespace t2s::test {
namespace {

struct Pieces {
  int fails_in_take = -1;
  int first_to_fail = 1000;
  int next = 0;
  std::vector<int> handed_over{};
};

class Counter : public OrderedWorker {
 public:
  explicit Counter(Pieces& pieces) : pieces_(pieces) {}

  bool take() override {
    piece_ = pieces_.next++;
    if (piece_ == pieces_.fails_in_take) throw Error("in take");
    return piece_ < 300;
  }
  void work(const AwaitTurn& await_turn) override {
    if (piece_ % 3 == 0) std::this_thread::yield();
    if (piece_ >= pieces_.first_to_fail) throw Error(std::to_string(piece_));
    await_turn();
    pieces_.handed_over.push_back(piece_);
  }

 private:
  Pieces& pieces_;
  int piece_ = 0;
};

// The failure's message, after checking that exactly the first `count` pieces were handed over.
std::string outcome_of(Pieces pieces, unsigned jobs, std::size_t count) {
  std::string failure;
  try {
    work_in_order(jobs, [&] { return std::make_unique<Counter>(pieces); });
  } catch (const Error& error) {
    failure = error.message();
  }
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(pieces.handed_over == expected);
  return failure;
}

}  // namespace

TEST_CASE("pieces are handed over in order, up to the earliest failure", "[base]") {
  for (const unsigned jobs : {1U, 2U, 7U}) {
    CHECK(outcome_of({}, jobs, 300).empty());
    CHECK(outcome_of({-1, 120}, jobs, 120) == "120");
    CHECK(outcome_of({40}, jobs, 40) == "in take");
  }
}

}  // namespace t2s::test
