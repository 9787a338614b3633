#include "parallel_write.hpp"

#include <algorithm>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/ordered_work.hpp"

namespace t2s {
namespace {

// Small enough to stay in a core's cache until the system has taken it.
constexpr std::size_t chunk_bytes = 512 * limits::kibibyte;
constexpr std::size_t first_chunk_items = 256;

class ChunkWriter : public OrderedWorker {
 public:
  ChunkWriter(std::size_t& next, std::size_t count, const WriteItems& write_items, Output& out)
      : next_(next),
        count_(count),
        write_items_(write_items),
        chunk_(function_sink([this, &out](std::string_view bytes) {
                 (*await_turn_)();
                 out << bytes;
               }),
               chunk_bytes * 3 / 2) {}

  bool take() override {
    first_ = next_;
    last_ = next_ = std::min(count_, first_ + items_);
    return first_ < last_;
  }

  void work(const AwaitTurn& await_turn) override {
    await_turn_ = &await_turn;
    const std::uint64_t before = chunk_.size();
    write_items_(first_, last_, chunk_);
    chunk_.flush();
    // Items vary in size, so the next chunk takes as many as would have filled this one, within a factor of four.
    const std::size_t fitting = items_ * chunk_bytes / (chunk_.size() - before + 1);
    items_ = std::clamp<std::size_t>(fitting, 1, std::min(4 * items_, count_));
  }

 private:
  std::size_t& next_;
  std::size_t count_;
  const WriteItems& write_items_;
  const AwaitTurn* await_turn_ = nullptr;
  Output chunk_;
  std::size_t items_ = first_chunk_items;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
};

}  // namespace

void write_in_parallel(std::size_t count, unsigned jobs, const WriteItems& write_items, Output& out) {
  // Handing over is serial, so more threads than this would only wait.
  constexpr std::size_t most_useful = 4;
  const auto threads = static_cast<unsigned>(std::min({std::size_t{jobs}, count / first_chunk_items / 2, most_useful}));
  if (threads <= 1) return write_items(0, count, out);
  std::size_t next = 0;
  work_in_order(threads, [&] { return std::make_unique<ChunkWriter>(next, count, write_items, out); });
}

}  // namespace t2s
