#include "trace2speedscope/symbols/code_snapshot.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace t2s {

CodeSnapshot::CodeSnapshot(CodeMap& code, ProcessId process) : code_(code), space_(code.space(process)) {
  code.sort();
  const std::vector<CodeRange>& ranges = space_.functions;
  std::vector<std::uint64_t> borders;
  borders.reserve(2 * ranges.size());
  for (const CodeRange& range : ranges) {
    borders.push_back(range.start);
    borders.push_back(range.start + range.size);
  }
  std::sort(borders.begin(), borders.end());

  // The ranges that have started, the latest on top. One that has ended stays until it comes to the top.
  std::priority_queue<std::pair<Nanos, const CodeRange*>> started;
  auto next = ranges.begin();
  for (const std::uint64_t border : borders) {
    for (; next != ranges.end() && next->start <= border; ++next) started.emplace(next->change.time, &*next);
    while (!started.empty() && border - started.top().second->start >= started.top().second->size) started.pop();
    const CodeRange* owner = started.empty() ? nullptr : started.top().second;
    if (segments_.empty() || segments_.back().owner != owner) segments_.push_back({border, owner});
  }
}

std::optional<Frame> CodeSnapshot::function_at(std::uint64_t address) const {
  const auto above = std::partition_point(segments_.begin(), segments_.end(),
                                          [address](const Segment& segment) { return segment.start <= address; });
  if (above == segments_.begin()) return std::nullopt;
  const CodeRange* owner = (above - 1)->owner;
  if (owner == nullptr || owner->is_module) return std::nullopt;
  return code_.function_of(space_, *owner);
}

}  // namespace t2s
