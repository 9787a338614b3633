// Remembers recent answers of a slower look-up by number, such as that of a thread by its id. Each key has one slot,
// so finding it takes a single comparison, which the processor predicts.
#pragma once

#include <cstdint>
#include <vector>

namespace t2s {

template <class Value>
class RecentMap {
 public:
  template <class LookUp>
  Value find_or_look_up(std::uint64_t key, LookUp look_up) {
    // Systems count their ids up in small steps, so the low bits tell most of them apart.
    Slot& slot = slots_[key % slot_count];
    if (slot.key != key || slot.generation != generation_) [[unlikely]]
      slot = {key, generation_, look_up()};
    return slot.value;
  }
  // Call this when an answer may have changed.
  void forget_all() { ++generation_; }

 private:
  static constexpr std::size_t slot_count = 2048;
  struct Slot {
    std::uint64_t key = 0;
    std::uint64_t generation = 0;
    Value value{};
  };

  std::vector<Slot> slots_ = std::vector<Slot>(slot_count);
  std::uint64_t generation_ = 1;
};

}  // namespace t2s
