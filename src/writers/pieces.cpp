#include "pieces.hpp"

#include <algorithm>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/ordered_work.hpp"

namespace t2s {
namespace {

// Small enough to stay in a core's cache until the system has taken it.
constexpr std::size_t piece_bytes = 512 * limits::kibibyte;
constexpr std::size_t first_piece_items = 256;

class PieceWriter : public OrderedWorker {
 public:
  PieceWriter(std::size_t& next, std::size_t count, const SpellItems& spell, Output& out)
      : next_(next),
        count_(count),
        spell_(spell),
        piece_(function_sink([this, &out](std::string_view bytes) {
                 (*await_turn_)();
                 out << bytes;
               }),
               piece_bytes * 3 / 2) {}

  bool take() override {
    first_ = next_;
    last_ = next_ = std::min(count_, first_ + items_);
    return first_ < last_;
  }

  void work(const AwaitTurn& await_turn) override {
    await_turn_ = &await_turn;
    const std::uint64_t before = piece_.size();
    spell_(first_, last_, piece_);
    piece_.flush();
    items_ =
        std::clamp<std::size_t>(items_ * piece_bytes / (piece_.size() - before + 1), 1, std::min(4 * items_, count_));
  }

 private:
  std::size_t& next_;
  std::size_t count_;
  const SpellItems& spell_;
  const AwaitTurn* await_turn_ = nullptr;
  Output piece_;
  std::size_t items_ = first_piece_items;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
};

}  // namespace

void write_in_pieces(std::size_t count, unsigned jobs, const SpellItems& spell, Output& out) {
  // Handing over is serial, so more threads than this would only wait.
  constexpr std::size_t most_useful = 4;
  const auto threads = static_cast<unsigned>(std::min({std::size_t{jobs}, count / first_piece_items / 2, most_useful}));
  if (threads <= 1) return spell(0, count, out);
  std::size_t next = 0;
  work_in_order(threads, [&] { return std::make_unique<PieceWriter>(next, count, spell, out); });
}

}  // namespace t2s
