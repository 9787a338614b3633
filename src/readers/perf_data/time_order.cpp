#include "time_order.hpp"

#include <algorithm>

#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {

void TimeOrder::add(const Record& record, const EventAttribute& event, std::uint64_t time) {
  if (time == 0) return deliver_(record, event);
  held_.push_back({time, record.offset, &event, bodies_.size(), static_cast<std::uint32_t>(record.body.size()),
                   static_cast<std::uint16_t>(record.type), record.misc});
  bodies_.append(record.body);
  newest_ = std::max(newest_, time);

  // A round is as large as the buffers of all CPUs, which is half a mebibyte for each unless the user chose more.
  const std::uint64_t most_bytes = has_rounds_ ? limits::gibibyte : 64 * limits::mebibyte;
  if (bodies_.size() + held_.size() * sizeof(Held) <= most_bytes) return;
  sort();
  deliver_until(held_[held_.size() / 2].time);
}

void TimeOrder::finish_round() {
  has_rounds_ = true;
  deliver_until(std::exchange(newest_of_last_round_, newest_));
}

// The order is stable, since a program is renamed and mapped within one tick of a coarse clock.
void TimeOrder::sort() {
  const auto is_earlier = [](const Held& a, const Held& b) { return a.time < b.time; };
  const auto unsorted = held_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  if (!std::is_sorted(unsorted, held_.end(), is_earlier)) std::stable_sort(unsorted, held_.end(), is_earlier);
  std::inplace_merge(held_.begin(), unsorted, held_.end(), is_earlier);
  sorted_ = held_.size();
}

void TimeOrder::deliver_until(std::uint64_t time) {
  sort();
  const auto body_of = [this](const Held& held) { return std::string_view(bodies_).substr(held.start, held.size); };
  auto next = held_.begin();
  for (; next != held_.end() && next->time <= time; ++next)
    deliver_({static_cast<RecordType>(next->type), next->misc, body_of(*next), next->offset}, *next->event);
  if (next == held_.begin()) return;
  held_.erase(held_.begin(), next);
  sorted_ = held_.size();
  spare_.clear();
  for (Held& held : held_) {
    const std::string_view body = body_of(held);
    held.start = spare_.size();
    spare_.append(body);
  }
  bodies_.swap(spare_);
}

}  // namespace t2s::perf
