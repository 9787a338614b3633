#include "trace2speedscope/symbols/address_stacks.hpp"

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {

StackId AddressStacks::extend(StackId parent, ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role) {
  const std::size_t depth = addresses.left() / pointer_size;
  if (depth > limits::stack_depth) {
    addresses.fail(formatted("a stack of {} frames is over the limit of {}", depth, limits::stack_depth));
  }
  for (std::size_t place = depth; place-- > 0;) {
    const std::uint64_t address = addresses.at(place * pointer_size).pointer(pointer_size);
    parent = child(parent, {address, place == 0 ? Site::Role::address : caller_role});
  }
  return parent;
}

StackId AddressStacks::join(StackId outer, StackId inner) {
  if (outer == StackId::root) return inner;
  tree_.frames_of(inner, scratch_);
  return tree_.extend(outer, scratch_);
}

}  // namespace t2s
