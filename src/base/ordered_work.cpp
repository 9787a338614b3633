#include "trace2speedscope/base/ordered_work.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>

#include "trace2speedscope/base/threads.hpp"

namespace t2s {
namespace {

// Numbers the tasks as they are taken, and lets them finish in that order.
class Scheduler {
 public:
  void run(const std::function<std::unique_ptr<OrderedWorker>()>& make_worker) {
    std::optional<std::size_t> task;
    try {
      const std::unique_ptr<OrderedWorker> worker = make_worker();
      const OrderedWorker::AwaitTurn await_turn = [&] {
        if (!await(task.value_or(0))) throw Abandoned{};
      };
      while (take(*worker, task)) {
        worker->work(await_turn);
        await_turn();
        pass_turn();
      }
    } catch (...) {
      // An earlier task may still fail, and then its failure is the one to report.
      if (task) await(*task);
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      turn_changed_.notify_all();
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Abandoned {};

  bool take(OrderedWorker& worker, std::optional<std::size_t>& task) {
    std::unique_lock lock(taking_, std::defer_lock);
    if (!poll_briefly([&] { return lock.try_lock(); })) lock.lock();
    if (ended_) return false;
    task = taken_++;
    // If take() throws, the flag stays set and no other worker asks for a task.
    ended_ = true;
    ended_ = !worker.take();
    return !ended_;
  }

  // Waits for the turn of that task. Returns false if an earlier task failed.
  bool await(std::size_t task) {
    poll_briefly([&] { return turn_ == task; });
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == task || failure_; });
    return !failure_;
  }

  void pass_turn() {
    {
      const std::lock_guard lock(mutex_);
      ++turn_;
    }
    turn_changed_.notify_all();
  }

  std::mutex taking_;
  std::size_t taken_ = 0;
  bool ended_ = false;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::atomic<std::size_t> turn_ = 0;  // changes only under the mutex
  std::exception_ptr failure_;
};

}  // namespace

void work_in_order(unsigned jobs, const std::function<std::unique_ptr<OrderedWorker>()>& make_worker) {
  Scheduler scheduler;
  run_on_threads(jobs, [&] { scheduler.run(make_worker); });
  scheduler.rethrow_failure();
}

}  // namespace t2s
