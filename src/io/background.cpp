#include "trace2speedscope/io/background.hpp"

#include <string>
#include <utility>

#include "trace2speedscope/base/bounded_queue.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/threads.hpp"

namespace t2s {
namespace {

using BlockQueue = BoundedQueue<std::string>;

// A thread at the other end of a queue of blocks.
class QueueThread {
 public:
  explicit QueueThread(const std::function<void(BlockQueue&)>& work)
      : thread_(try_start_thread([this, work] {
          const BlockQueue::Closer closer(queue_);
          work(queue_);
        })),
        started_(thread_.valid()) {}
  QueueThread(const QueueThread&) = delete;
  QueueThread& operator=(const QueueThread&) = delete;
  ~QueueThread() { queue_.close(); }

  [[nodiscard]] bool started() const { return started_; }
  BlockQueue& queue() { return queue_; }

  // Waits for the thread, and throws what it threw.
  void finish() {
    queue_.close();
    if (thread_.valid()) thread_.get();
  }

 private:
  static constexpr std::size_t most_blocks = 32;
  BlockQueue queue_{most_blocks};
  std::future<void> thread_;
  bool started_;
};

class BackgroundSource : public Source {
 public:
  explicit BackgroundSource(std::unique_ptr<Source> source)
      : source_(std::move(source)), reader_([this](BlockQueue& queue) { read_all(queue); }) {}

  std::size_t read(std::span<char> buffer) override {
    if (!reader_.started()) return source_->read(buffer);
    if (position_ == block_.size()) {
      position_ = 0;
      block_ = reader_.queue().pop().value_or("");
      if (block_.empty()) reader_.finish();
    }
    const std::size_t count = block_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  void read_all(BlockQueue& queue) {
    while (true) {
      std::string block(120 * limits::kibibyte, '\0');
      block.resize(source_->read(block));
      if (block.empty() || !queue.push(std::move(block))) return;
    }
  }

  std::unique_ptr<Source> source_;
  std::string block_;
  std::size_t position_ = 0;
  QueueThread reader_;
};

}  // namespace

std::unique_ptr<Source> background_source(std::unique_ptr<Source> source) {
  return std::make_unique<BackgroundSource>(std::move(source));
}

}  // namespace t2s
