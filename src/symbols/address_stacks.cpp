#include "trace2speedscope/symbols/address_stacks.hpp"

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {

void check_stack_depth(const ByteCursor& addresses, std::size_t pointer_size) {
  if (addresses.left() < (limits::stack_depth + 1) * pointer_size) return;
  addresses.fail(
      formatted("a stack of {} frames is over the limit of {}", addresses.left() / pointer_size, limits::stack_depth));
}

// The ids are appended outermost first, which is the reverse of the trace's order.
void AddressStacks::append_ids(ByteCursor addresses, std::size_t pointer_size, Address::Role caller_role,
                               std::vector<FrameId>& ids) {
  check_stack_depth(addresses, pointer_size);
  const std::size_t depth = addresses.left() / pointer_size;
  ids.resize(ids.size() + depth);
  FrameId* id = ids.data() + ids.size();
  RecentAddress* const recents = recent_.data();
  ByteCursor bytes(addresses.rest());
  for (std::size_t index = 0; index < depth; ++index) {
    const Address address{bytes.pointer(pointer_size), index == 0 ? Address::Role::instruction : caller_role};
    RecentAddress& recent = recents[address.value * 0x9E3779B97F4A7C15 >> (64 - recent_bits)];
    if (recent.address != address) recent = {address, id_at<FrameId>(addresses_.intern(address))};
    *--id = recent.id;
  }
}

AddressStackId AddressStacks::add(ByteCursor addresses, std::size_t pointer_size, Address::Role caller_role) {
  scratch_.clear();
  append_ids(addresses, pointer_size, caller_role, scratch_);
  return from_run_stack(tree_.extend(StackId::root, scratch_));
}

void AddressStacks::queue(AddressStackId parent, ByteCursor addresses, std::size_t pointer_size,
                          Address::Role caller_role) {
  append_ids(addresses, pointer_size, caller_role, queued_.frames());
  queued_.end_stack(to_run_stack(parent));
}

AddressStackId AddressStacks::join(AddressStackId outer, AddressStackId inner) {
  if (outer == AddressStackId::root) return inner;
  tree_.frames_of(to_run_stack(inner), scratch_);
  return from_run_stack(tree_.extend(to_run_stack(outer), scratch_));
}

}  // namespace t2s
