// Sources and sinks that do their work on a second thread.
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/io/source.hpp"

namespace t2s {
namespace {

// A few blocks on their way from one thread to another. Either side may close it.
class BlockQueue {
 public:
  // False once the queue is closed.
  bool push(std::string block) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || blocks_.size() < capacity; });
    if (closed_) return false;
    blocks_.push_back(std::move(block));
    changed_.notify_all();
    return true;
  }

  // Empty once the queue is closed and drained.
  std::optional<std::string> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !blocks_.empty(); });
    if (blocks_.empty()) return std::nullopt;
    std::string block = std::move(blocks_.front());
    blocks_.pop_front();
    changed_.notify_all();
    return block;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr std::size_t capacity = 32;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> blocks_;
  bool closed_ = false;
};

// Runs one end of a queue, and keeps its exception for the other end.
class QueueWorker {
 public:
  template <class Work>
  explicit QueueWorker(Work work)
      : thread_([this, work] {
          try {
            work(queue_);
          } catch (...) {
            failure_ = std::current_exception();
          }
          queue_.close();
        }) {}
  QueueWorker(const QueueWorker&) = delete;
  QueueWorker& operator=(const QueueWorker&) = delete;
  ~QueueWorker() { stop(); }

  BlockQueue& queue() { return queue_; }

  void finish() {
    stop();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void stop() {
    queue_.close();
    if (thread_.joinable()) thread_.join();
  }

  BlockQueue queue_;
  std::exception_ptr failure_;
  std::thread thread_;
};

class BackgroundSource : public Source {
 public:
  explicit BackgroundSource(std::unique_ptr<Source> source)
      : source_(std::move(source)), worker_([this](BlockQueue& queue) {
          for (bool wanted = true; wanted;) {
            std::string block(120 * limits::kibibyte, '\0');
            block.resize(source_->read(block));
            wanted = !block.empty() && queue.push(std::move(block));
          }
        }) {}

  std::size_t read(std::span<char> buffer) override {
    if (position_ == block_.size()) {
      position_ = 0;
      block_ = worker_.queue().pop().value_or("");
      if (block_.empty()) worker_.finish();
    }
    const std::size_t count = block_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  std::unique_ptr<Source> source_;
  std::string block_;
  std::size_t position_ = 0;
  QueueWorker worker_;
};

class BackgroundSink : public Sink {
 public:
  explicit BackgroundSink(std::unique_ptr<Sink> sink)
      : sink_(std::move(sink)), worker_([this](BlockQueue& queue) {
          while (const auto block = queue.pop()) sink_->write(*block);
        }) {}

  void write(std::string_view bytes) override {
    if (!worker_.queue().push(std::string(bytes))) worker_.finish();
  }

  void finish() override {
    worker_.finish();
    sink_->finish();
  }

 private:
  std::unique_ptr<Sink> sink_;
  QueueWorker worker_;
};

}  // namespace

std::unique_ptr<Source> background_source(std::unique_ptr<Source> source) {
  return std::make_unique<BackgroundSource>(std::move(source));
}

std::unique_ptr<Sink> background_sink(std::unique_ptr<Sink> sink) {
  return std::make_unique<BackgroundSink>(std::move(sink));
}

}  // namespace t2s
