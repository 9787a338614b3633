#include "trace2speedscope/base/ordered_work.hpp"

#include <numeric>
#include <thread>

#include "support/catch.hpp"
#include "trace2speedscope/base/error.hpp"

namespace t2s::test {
namespace {

struct Tasks {
  int fails_in_take = -1;
  int first_to_fail = 1000;
  int next = 0;
  std::vector<int> handed_over{};
};

class Counter : public OrderedWorker {
 public:
  explicit Counter(Tasks& tasks) : tasks_(tasks) {}

  bool take() override {
    task_ = tasks_.next++;
    if (task_ == tasks_.fails_in_take) throw Error("in take");
    return task_ < 300;
  }
  void work(const AwaitTurn& await_turn) override {
    if (task_ % 3 == 0) std::this_thread::yield();
    if (task_ >= tasks_.first_to_fail) throw Error(std::to_string(task_));
    await_turn();
    tasks_.handed_over.push_back(task_);
  }

 private:
  Tasks& tasks_;
  int task_ = 0;
};

// The failure's message, after checking that exactly the first `count` tasks were handed over.
std::string outcome_of(Tasks tasks, unsigned jobs, std::size_t count) {
  std::string failure;
  try {
    work_in_order(jobs, [&] { return std::make_unique<Counter>(tasks); });
  } catch (const Error& error) {
    failure = error.message();
  }
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(tasks.handed_over == expected);
  return failure;
}

}  // namespace

TEST_CASE("tasks are handed over in order, up to the earliest failure", "[base]") {
  for (const unsigned jobs : {1U, 2U, 7U}) {
    CHECK(outcome_of({}, jobs, 300).empty());
    CHECK(outcome_of({-1, 120}, jobs, 120) == "120");
    CHECK(outcome_of({40}, jobs, 40) == "in take");
  }
}

}  // namespace t2s::test
