// Work that is cut into tasks, done on several threads, and handed over in the order of the tasks. The result then
// cannot depend on the number of threads.
#pragma once

#include <functional>
#include <memory>

namespace t2s {

class OrderedWorker {
 public:
  // Returns once all earlier tasks are done. It may be called any number of times.
  using AwaitTurn = std::function<void()>;

  virtual ~OrderedWorker() = default;
  // Takes the next task, or returns false if there is none. One worker at a time is in here.
  virtual bool take() = 0;
  // Runs beside the other workers, and touches what they share only after awaiting its turn.
  virtual void work(const AwaitTurn& await_turn) = 0;
};

// Each of up to `jobs` threads, this one among them, makes a worker. Of several failures, the earliest task's is
// thrown.
void work_in_order(unsigned jobs, const std::function<std::unique_ptr<OrderedWorker>()>& make_worker);

}  // namespace t2s
