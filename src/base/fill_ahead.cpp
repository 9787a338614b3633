#include "trace2speedscope/base/fill_ahead.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <system_error>

namespace t2s {
namespace {

class Ring {
 public:
  explicit Ring(std::size_t slot_count) : slot_count_(slot_count) {}

  void fill_all(const std::function<bool(std::size_t)>& fill) {
    const Closer closer{*this};
    while (await([this] { return !closed_ && filled_ - used_ < slot_count_; }) && fill(filled_ % slot_count_))
      advance(filled_);
  }

  void use_all(const std::function<void(std::size_t)>& use) {
    const Closer closer{*this};
    for (; await([this] { return used_ < filled_; }); advance(used_)) use(used_ % slot_count_);
  }

 private:
  // However one side ends, the other must stop waiting for it.
  struct Closer {
    Ring& ring;
    ~Closer() {
      const std::lock_guard lock(ring.mutex_);
      ring.closed_ = true;
      ring.changed_.notify_one();
    }
  };

  // False if it will never hold.
  template <class Condition>
  bool await(Condition holds) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || holds(); });
    return holds();
  }

  void advance(std::size_t& count) {
    {
      const std::lock_guard lock(mutex_);
      ++count;
    }
    changed_.notify_one();
  }

  std::size_t slot_count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t filled_ = 0;
  std::size_t used_ = 0;
  bool closed_ = false;
};

}  // namespace

void fill_ahead(unsigned jobs, std::size_t slot_count, const std::function<bool(std::size_t)>& fill,
                const std::function<void(std::size_t)>& use) {
  Ring ring(slot_count);
  std::future<void> filler;
  try {
    if (jobs > 1) filler = std::async(std::launch::async, [&] { ring.fill_all(fill); });
  } catch (const std::system_error&) {
    // This thread alone will do all the work.
  }
  if (filler.valid()) {
    ring.use_all(use);
    return filler.get();
  }
  while (fill(0)) use(0);
}

}  // namespace t2s
