// Values for ranges of addresses, where a new range replaces whatever lay there, as mmap() does.
#pragma once

#include <cstdint>
#include <map>

namespace t2s::perf {

template <class Value>
class RangeMap {
 public:
  struct Range {
    std::uint64_t start;
    std::uint64_t end;
    Value value;

    [[nodiscard]] bool holds(std::uint64_t address) const { return address - start < end - start; }
  };

  // A range that would pass the top of the address space ends there.
  void insert(std::uint64_t start, std::uint64_t size, const Value& value) {
    const std::uint64_t end = start + size < start ? UINT64_MAX : start + size;
    if (start == end) return;
    split_at(start);
    split_at(end);
    ranges_.erase(ranges_.upper_bound(start), ranges_.upper_bound(end));
    ranges_.emplace(end, Range{start, end, value});
  }

  // The pointer lasts until the next insert().
  [[nodiscard]] const Range* find(std::uint64_t address) const {
    const auto found = ranges_.upper_bound(address);
    return found != ranges_.end() && found->second.start <= address ? &found->second : nullptr;
  }
  [[nodiscard]] std::size_t size() const { return ranges_.size(); }

 private:
  void split_at(std::uint64_t address) {
    const auto found = ranges_.upper_bound(address);
    if (found == ranges_.end() || found->second.start >= address) return;
    ranges_.emplace_hint(found, address, Range{found->second.start, address, found->second.value});
    found->second.start = address;
  }

  std::map<std::uint64_t, Range> ranges_;  // by their ends
};

}  // namespace t2s::perf
