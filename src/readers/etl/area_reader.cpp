#include "area_reader.hpp"

#include <system_error>
#include <utility>

#include "trace2speedscope/base/limits.hpp"

namespace t2s::etl {

AreaReader::Batch AreaReader::plan(Batch spent, std::size_t most_bytes) {
  std::size_t count = 0;
  std::size_t bytes = 0;
  while (count < unread_.size() && (count == 0 || bytes + unread_[count].area_size <= most_bytes))
    bytes += unread_[count++].area_size;
  spent.places = unread_.first(count);
  unread_ = unread_.subspan(count);
  if (spent.bytes.size() < bytes) spent.bytes.resize(bytes);
  return spent;
}

AreaReader::Batch AreaReader::fill(const EtlFile& file, Batch batch) {
  batch.areas.clear();
  std::span<char> room(batch.bytes);
  for (const BufferPlace& place : batch.places) {
    batch.areas.push_back(file.read_area(place, room.first(place.area_size)));
    room = room.subspan(place.area_size);
  }
  return batch;
}

void AreaReader::take_next_batch() {
  Batch spent = std::move(current_);
  current_ = ahead_.valid() ? ahead_.get() : fill(*file_, plan(std::exchange(spent, {}), 0));
  position_ = 0;
  if (spare_core_ == nullptr || unread_.empty() || !unread_.front().compressed) return;
  // Enough to be worth starting a thread for.
  constexpr std::size_t batch_bytes = 512 * limits::kibibyte;
  const std::span<const BufferPlace> unplanned = unread_;
  try {
    ahead_ = std::async(
        std::launch::async,
        [file = file_, core = spare_core_](Batch batch) {
          const std::lock_guard lock(*core);
          return fill(*file, std::move(batch));
        },
        plan(std::move(spent), batch_bytes));
  } catch (const std::system_error&) {
    unread_ = unplanned;
    spare_core_ = nullptr;
  }
}

std::optional<ByteCursor> AreaReader::next() {
  while (true) {
    if (position_ == current_.places.size()) {
      if (unread_.empty() && !ahead_.valid()) return std::nullopt;
      take_next_batch();
    }
    const std::size_t place = position_++;
    if (current_.areas[place]) return current_.areas[place];
    file_->note_unreadable(current_.places[place]);
  }
}

}  // namespace t2s::etl
