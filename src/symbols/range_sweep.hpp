// Finds who owned an address over time, for addresses that are asked for in rising order.
//
// Ranges overlap, because memory is reused and because one function is listed by its load, its unload and the rundown.
// The sweep walks the ranges once, in the order of their starts, and holds those that cover the current address in the
// order of their times. Each two neighbours in that list then decide who owned the time between them. Given
//
//   A  [100, 200)  unloaded at 5
//   B  [150, 300)  loaded at 8
//
// the address 120 belongs to A at all times, since nothing suggests another owner. The address 160 belongs to A until
// 5, to nobody until 8, and to B after that. An answer holds up to the next start or end of a range, so the many
// addresses within one function cost a comparison each.
#pragma once

#include <cstdint>
#include <vector>

#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s {

inline bool changed_earlier(const CodeRange& a, const CodeRange& b) { return a.change.time < b.change.time; }

// The owner between two neighbouring changes, either of which may be missing. A load vouches for the time after it, and
// an unload for the time before it. Null between an unload and the next load.
const CodeRange* owner_between(const CodeRange* before, const CodeRange* after);

struct Ownership {
  Nanos from = INT64_MIN;
  const CodeRange* range = nullptr;  // null while nothing lay there
};

class RangeSweep {
 public:
  explicit RangeSweep(const std::vector<CodeRange>& sorted_ranges) : ranges_(sorted_ranges) {}

  // The owners in the order of time, the first from the very beginning. Empty if nothing ever lay there.
  const std::vector<Ownership>& owners_of(std::uint64_t address);
  // This goes up whenever an answer may differ from the one before.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  void find_covering(std::uint64_t address);
  void list_owners();

  const std::vector<CodeRange>& ranges_;
  std::size_t next_ = 0;  // the first range that starts above the current address
  std::uint64_t same_until_ = 0;
  std::uint64_t version_ = 0;
  std::vector<const CodeRange*> covering_;
  std::vector<Ownership> owners_;
};

}  // namespace t2s
