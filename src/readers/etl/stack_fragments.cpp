#include "stack_fragments.hpp"

#include <utility>

namespace t2s::etl {

bool ends_in_kernel(ByteCursor addresses, std::size_t pointer_size) {
  // The size of a pointer is a power of two, so the mask drops a partial address without a division.
  const std::size_t last = (addresses.left() & ~(pointer_size - 1)) - pointer_size;
  return is_kernel_address(addresses.at(last).pointer(pointer_size), pointer_size);
}

FragmentId StackFragments::append(Fragment fragment) {
  fragments_.push_back(fragment);
  return id_at<FragmentId>(fragments_.size() - 1);
}

Fragment StackFragments::read_fragment(ByteCursor addresses, std::size_t pointer_size) {
  if (addresses.left() < pointer_size) return {};
  const AddressStackId stack = stacks_.add(addresses, pointer_size, Address::Role::return_address);
  return {stack, addresses.pointer(pointer_size)};
}

FragmentId StackFragments::add(ByteCursor addresses, std::size_t pointer_size, PairKey fingerprint) {
  const auto make = [&] { return index_of(append(read_fragment(addresses, pointer_size))); };
  return id_at<FragmentId>(by_fingerprint_.find_or_make(fingerprint, make));
}

FragmentId StackFragments::use_key(std::uint64_t key, bool is_kernel_half) {
  FragmentId& id = undefined_keys_[{key, is_kernel_half ? 1U : 0U}];
  if (id == FragmentId::none) id = append({});
  return id;
}

void StackFragments::define_key(std::uint64_t key, ByteCursor addresses, std::size_t pointer_size) {
  if (addresses.left() < pointer_size) return;
  const bool is_kernel_half = ends_in_kernel(addresses, pointer_size);
  const FragmentId id = std::exchange(undefined_keys_[{key, is_kernel_half ? 1U : 0U}], FragmentId::none);
  if (id != FragmentId::none) fragments_[index_of(id)] = read_fragment(addresses, pointer_size);
}

FragmentId StackFragments::concatenate(FragmentId outer, FragmentId inner) {
  if (!is_undefined(outer) && !is_undefined(inner)) return append(join(outer, inner));
  unfinished_.push_back({append({}), outer, inner});
  return unfinished_.back().result;
}

void StackFragments::finish() {
  by_fingerprint_ = {};
  for (const auto& [result, outer, inner] : unfinished_) fragments_[index_of(result)] = join(outer, inner);
}

Fragment StackFragments::join(FragmentId outer, FragmentId inner) {
  const Fragment callers = fragments_[index_of(outer)];
  const Fragment callees = fragments_[index_of(inner)];
  if (callees.stack == AddressStackId::root) return callers;
  if (callers.stack == AddressStackId::root) return callees;
  const auto make = [&] { return stacks_.join(callers.stack, callees.stack); };
  return {joined_.find_or_make({index_of(callers.stack), index_of(callees.stack)}, make), callees.leaf};
}

}  // namespace t2s::etl
