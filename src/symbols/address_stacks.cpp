#include "trace2speedscope/symbols/address_stacks.hpp"

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {

void check_stack_depth(const ByteCursor& addresses, std::size_t pointer_size) {
  if (addresses.left() < (limits::stack_depth + 1) * pointer_size) return;
  addresses.fail(
      formatted("a stack of {} frames is over the limit of {}", addresses.left() / pointer_size, limits::stack_depth));
}

void AddressStacks::add_sites(ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role,
                              std::vector<FrameId>& sites) {
  check_stack_depth(addresses, pointer_size);
  const std::size_t depth = addresses.left() / pointer_size;
  sites.resize(sites.size() + depth);
  auto site = sites.rbegin();
  for (std::size_t place = 0; place < depth; ++place) {
    const Site::Role role = place == 0 ? Site::Role::address : caller_role;
    *site++ = id_at<FrameId>(sites_.intern({addresses.pointer(pointer_size), role}));
  }
}

StackId AddressStacks::extend(StackId parent, ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role) {
  scratch_.clear();
  add_sites(addresses, pointer_size, caller_role, scratch_);
  return tree_.extend(parent, scratch_);
}

void AddressStacks::queue(StackId parent, ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role) {
  add_sites(addresses, pointer_size, caller_role, queued_.frames());
  queued_.end_stack(parent);
}

StackId AddressStacks::join(StackId outer, StackId inner) {
  if (outer == StackId::root) return inner;
  tree_.frames_of(inner, scratch_);
  return tree_.extend(outer, scratch_);
}

}  // namespace t2s
