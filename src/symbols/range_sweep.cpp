#include "range_sweep.hpp"

#include <algorithm>

namespace t2s {

const CodeRange* owner_between(const CodeRange* before, const CodeRange* after) {
  if (before == nullptr) return after;
  if (after == nullptr || before->change.is_load) return before;
  return after->change.is_load ? nullptr : after;
}

const std::vector<Ownership>& RangeSweep::owners_of(std::uint64_t address) {
  if (address < same_until_) return owners_;
  ++version_;
  find_covering(address);
  same_until_ = next_ < ranges_.size() ? ranges_[next_].start : UINT64_MAX;
  for (const CodeRange* range : covering_) same_until_ = std::min(same_until_, range->start + range->size);
  list_owners();
  return owners_;
}

void RangeSweep::find_covering(std::uint64_t address) {
  const auto misses = [address](const CodeRange* range) { return address - range->start >= range->size; };
  const auto by_time = [](const CodeRange* a, const CodeRange* b) { return changed_earlier(*a, *b); };
  std::erase_if(covering_, misses);
  const auto old_count = static_cast<std::ptrdiff_t>(covering_.size());
  for (; next_ < ranges_.size() && ranges_[next_].start <= address; ++next_) {
    if (!misses(&ranges_[next_])) covering_.push_back(&ranges_[next_]);
  }
  std::stable_sort(covering_.begin() + old_count, covering_.end(), by_time);
  std::inplace_merge(covering_.begin(), covering_.begin() + old_count, covering_.end(), by_time);
}

void RangeSweep::list_owners() {
  owners_.clear();
  if (covering_.empty()) return;
  owners_.push_back({INT64_MIN, covering_.front()});
  for (std::size_t index = 0; index < covering_.size(); ++index) {
    const Nanos from = covering_[index]->change.time;
    if (from == CodeChange::present_at_end().time) break;
    // Of several changes at one instant, the last one counts.
    if (owners_.back().from == from) owners_.pop_back();
    const CodeRange* next = index + 1 < covering_.size() ? covering_[index + 1] : nullptr;
    owners_.push_back({from, owner_between(covering_[index], next)});
  }
  // If the earliest change is a load, the winner of that instant also stands for the time before it.
  const CodeChange earliest = covering_.front()->change;
  if (owners_.size() > 1 && earliest.is_load && owners_[1].from == earliest.time) owners_[0].range = owners_[1].range;
}

}  // namespace t2s
