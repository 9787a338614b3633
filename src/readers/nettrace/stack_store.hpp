// The stacks that events refer to by id. An id lasts until the next sequence point.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::nettrace {

class StackStore {
 public:
  StackStore(AddressStacks& stacks, FrameTable& frames, std::size_t pointer_size);

  void read_block(ByteCursor content);
  void define(std::uint32_t id, ByteCursor addresses);
  void forget_all();

  // An empty or undefined stack is [no stack].
  AddressStackId use(std::uint32_t id) {
    const std::uint32_t index = scattered_.values().empty() ? id - first_id_ : scattered_index_of(id);
    if (index >= interned_) return use_new(id, index);
    last_was_cut_ = slots_[index].cut;
    return slots_[index].stack;
  }

  [[nodiscard]] std::uint64_t undefined_uses() const { return undefined_uses_; }
  // Whether the stack that was used last is as deep as the runtime records.
  [[nodiscard]] bool last_was_cut() const { return last_was_cut_; }
  // Native stacks are not walked by the runtime, and have no such limit.
  void lift_runtime_depth_limit() { depth_limited_ = false; }
  // A name is the same for a leaf and for a caller, but a source line may not be.
  void mark_return_addresses() { caller_role_ = Address::Role::return_address; }

 private:
  struct Slot {
    AddressStackId stack = AddressStackId::root;
    bool cut = false;
    std::size_t offset = 0;  // of its addresses, until it is interned
    std::size_t size = 0;
  };

  std::uint32_t scattered_index_of(std::uint32_t id);
  AddressStackId use_new(std::uint32_t id, std::uint32_t index);
  void intern_some();

  AddressStacks& stacks_;
  AddressStackId no_stack_;
  AddressStackId truncated_;
  std::size_t pointer_size_;
  bool depth_limited_ = true;
  Address::Role caller_role_ = Address::Role::instruction;
  std::string bytes_;
  // These are in the order of their definition. New ones are interned together, when the first of them is used.
  std::vector<Slot> slots_;
  std::size_t interned_ = 0;
  // The runtime numbers stacks in a row, so only those of other writers need the map. Its values are indexes plus 1.
  std::uint32_t first_id_ = 0;
  std::uint32_t in_a_row_ = 0;
  PairMap<std::uint32_t> scattered_;
  std::uint64_t undefined_uses_ = 0;
  bool last_was_cut_ = false;
};

}  // namespace t2s::nettrace
