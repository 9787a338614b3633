#include "trace2speedscope/io/background.hpp"

#include <string>
#include <utility>

#include "trace2speedscope/base/bounded_queue.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/threads.hpp"

namespace t2s {
namespace {

class BackgroundSource : public Source {
 public:
  explicit BackgroundSource(std::unique_ptr<Source> source)
      : source_(std::move(source)), reading_(try_start_thread([this] { read_all(); })), has_thread_(reading_.valid()) {}
  BackgroundSource(const BackgroundSource&) = delete;
  BackgroundSource& operator=(const BackgroundSource&) = delete;
  // A thread that waits for room in the queue would never end.
  ~BackgroundSource() override { blocks_.close(); }

  std::size_t read(std::span<char> buffer) override {
    if (!has_thread_) return source_->read(buffer);
    if (position_ == block_.size()) {
      position_ = 0;
      block_ = blocks_.pop().value_or("");
      // This throws what the thread threw, after all the blocks that came before it.
      if (block_.empty() && reading_.valid()) reading_.get();
    }
    const std::size_t count = block_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  using BlockQueue = BoundedQueue<std::string>;
  static constexpr std::size_t most_blocks = 32;

  void read_all() {
    const BlockQueue::Closer closer(blocks_);
    while (true) {
      std::string block(120 * limits::kibibyte, '\0');
      block.resize(source_->read(block));
      if (block.empty() || !blocks_.push(std::move(block))) return;
    }
  }

  std::unique_ptr<Source> source_;
  BlockQueue blocks_{most_blocks};
  std::string block_;
  std::size_t position_ = 0;
  // This waits for its thread when it is destroyed, and so comes after all that the thread uses.
  std::future<void> reading_;
  bool has_thread_;
};

}  // namespace

std::unique_ptr<Source> background_source(std::unique_ptr<Source> source) {
  return std::make_unique<BackgroundSource>(std::move(source));
}

}  // namespace t2s
