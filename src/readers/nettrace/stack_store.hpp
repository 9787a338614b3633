// The stacks that events refer to by id. An id lasts until the next sequence point.
#pragma once

#include <optional>
#include <string>

#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::nettrace {

class StackStore {
 public:
  StackStore(AddressStacks& stacks, FrameTable& frames);

  void set_pointer_size(std::size_t size) { pointer_size_ = size; }
  void read_block(ByteCursor content);
  void define(std::uint32_t id, ByteCursor addresses);
  void forget_all();

  // An empty or undefined stack is [no stack].
  StackId use(std::uint32_t id) {
    const std::uint32_t place = scattered_.values().empty() ? id - first_id_ : scattered_place_of(id);
    if (place >= interned_) return use_new(id, place);
    last_was_cut_ = slots_[place].cut;
    return slots_[place].stack;
  }

  [[nodiscard]] std::uint64_t undefined_uses() const { return undefined_uses_; }
  // Whether the stack that was used last is as deep as the runtime records.
  [[nodiscard]] bool last_was_cut() const { return last_was_cut_; }
  // The kernel's stacks have no such limit.
  void set_runtime_depth_limit(bool applies) { depth_limited_ = applies; }

 private:
  struct Slot {
    StackId stack = StackId::root;
    bool cut = false;
    std::size_t offset = 0;  // of its addresses, until it is interned
    std::size_t size = 0;
  };

  std::uint32_t scattered_place_of(std::uint32_t id);
  StackId use_new(std::uint32_t id, std::uint32_t place);
  void intern_some();

  AddressStacks& stacks_;
  StackId no_stack_;
  StackId truncated_;
  std::size_t pointer_size_ = 8;
  bool depth_limited_ = true;
  std::string bytes_;
  // In the order of definition. All that are new get their stacks when the first of them is used.
  std::vector<Slot> slots_;
  std::size_t interned_ = 0;
  // The runtime numbers stacks in a row, so only those of other writers need the map. It counts places from 1.
  std::uint32_t first_id_ = 0;
  std::uint32_t in_a_row_ = 0;
  PairMap<std::uint32_t> scattered_;
  std::uint64_t undefined_uses_ = 0;
  bool last_was_cut_ = false;
};

}  // namespace t2s::nettrace
