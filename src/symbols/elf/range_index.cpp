#include "range_index.hpp"

#include <algorithm>
#include <queue>

namespace t2s::elf {

RangeIndex::RangeIndex(std::vector<Range> ranges, Winner winner) {
  std::sort(ranges.begin(), ranges.end(), [](const Range& a, const Range& b) { return a.start < b.start; });
  const auto loses = [winner](const Range& a, const Range& b) {
    return winner == Winner::highest ? a.id < b.id : a.id > b.id;
  };
  std::priority_queue<Range, std::vector<Range>, decltype(loses)> begun(loses);
  std::uint64_t at = 0;
  for (auto next = ranges.begin(); next != ranges.end() || !begun.empty();) {
    if (begun.empty()) at = next->start;
    for (; next != ranges.end() && next->start == at; ++next) begun.push(*next);
    while (!begun.empty() && begun.top().end <= at) begun.pop();
    if (begun.empty()) continue;
    const std::uint64_t end = std::min(begun.top().end, next == ranges.end() ? UINT64_MAX : next->start);
    pieces_.push_back({at, end, begun.top().id});
    at = end;
  }
}

std::optional<std::size_t> RangeIndex::find(std::uint64_t address) const {
  const auto piece = std::upper_bound(pieces_.begin(), pieces_.end(), address,
                                      [](std::uint64_t wanted, const Range& range) { return wanted < range.end; });
  return piece != pieces_.end() && piece->start <= address ? std::optional(piece->id) : std::nullopt;
}

}  // namespace t2s::elf
