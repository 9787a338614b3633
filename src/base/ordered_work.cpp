#include "trace2speedscope/base/ordered_work.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

namespace t2s {
namespace {

class Crew {
 public:
  void run(const std::function<std::unique_ptr<OrderedWorker>()>& make_worker) {
    std::optional<std::size_t> piece;
    try {
      const std::unique_ptr<OrderedWorker> worker = make_worker();
      const OrderedWorker::AwaitTurn await_turn = [&] {
        if (!await(piece.value_or(0))) throw Abandoned{};
      };
      while (take(*worker, piece)) {
        worker->work(await_turn);
        await_turn();
        pass_turn();
      }
    } catch (...) {
      if (piece) await(*piece);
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

  bool take(OrderedWorker& worker, std::optional<std::size_t>& piece) {
    const std::lock_guard lock(taking_);
    if (ended_) return false;
    piece = taken_++;
    // It stays set if the worker throws.
    ended_ = true;
    ended_ = !worker.take();
    return !ended_;
  }

  // False if an earlier piece failed.
  bool await(std::size_t piece) {
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == piece || failure_; });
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
  std::size_t turn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void work_in_order(unsigned jobs, const std::function<std::unique_ptr<OrderedWorker>()>& make_worker) {
  Crew crew;
  std::vector<std::thread> helpers;
  helpers.reserve(jobs);
  try {
    while (helpers.size() + 1 < jobs) helpers.emplace_back([&] { crew.run(make_worker); });
  } catch (const std::system_error&) {
    // Those that did start, or this thread alone, will do all the work.
  }
  crew.run(make_worker);
  for (std::thread& helper : helpers) helper.join();
  crew.rethrow_failure();
}

}  // namespace t2s
