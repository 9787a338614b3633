// Gives numbers to millions of byte strings at one cache miss each. It keeps only 96 bits of a string's fingerprint, so
// two of a million are mixed up with a chance of 10^-17.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "trace2speedscope/base/intern_table.hpp"

namespace t2s {

class FingerprintTable {
 public:
  // `fingerprint` is fingerprint_of() the string. `make` gives the number of a new string, and never zero.
  template <class Make>
  std::uint32_t find_or_make(PairKey fingerprint, Make make) {
    Slot wanted{fingerprint.first, static_cast<std::uint32_t>(fingerprint.second), 0};
    if (const std::uint32_t known = slot_for(wanted).id; known != 0) return known;
    wanted.id = make();
    if (++used_ * 2 > slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.id != 0) slot_for(slot) = slot;
      }
    }
    slot_for(wanted) = wanted;
    return wanted.id;
  }

  // Zero for a string that is not known.
  std::uint32_t find(PairKey fingerprint) {
    return slot_for({fingerprint.first, static_cast<std::uint32_t>(fingerprint.second), 0}).id;
  }

  void prefetch_slot(PairKey fingerprint) const { prefetch(&slots_[fingerprint.first & (slots_.size() - 1)]); }

 private:
  struct Slot {
    std::uint64_t high = 0;
    std::uint32_t low = 0;
    std::uint32_t id = 0;
  };

  Slot& slot_for(Slot wanted) {
    for (std::uint64_t index = wanted.high;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.id == 0 || (slot.high == wanted.high && slot.low == wanted.low)) return slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t used_ = 0;
};

}  // namespace t2s
