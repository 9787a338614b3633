#include "stack_fragments.hpp"

#include <utility>

#include "prepared_event.hpp"

namespace t2s::etl {

FragmentId StackFragments::append(Fragment fragment) {
  fragments_.push_back(fragment);
  return id_at<FragmentId>(fragments_.size() - 1);
}

Fragment StackFragments::read_fragment(ByteCursor addresses, std::size_t pointer_size) {
  if (addresses.left() < pointer_size) return {};
  const AddressStackId stack = stacks_.add(addresses, pointer_size, Address::Role::return_address);
  return {stack, addresses.pointer(pointer_size)};
}

std::uint32_t StackFragments::queue(const ByteCursor& addresses, std::size_t pointer_size) {
  constexpr std::size_t batch_size = 48;
  // Until it has its stack, any but the root says that the fragment is defined.
  constexpr auto to_come = id_at<AddressStackId>(UINT32_MAX);
  stacks_.queue(AddressStackId::root, addresses, pointer_size, Address::Role::return_address);
  const FragmentId id = queued_.emplace_back(append({to_come, ByteCursor(addresses).pointer(pointer_size)}));
  if (queued_.size() == batch_size) add_queued();
  return index_of(id);
}

void StackFragments::add_queued() {
  auto next = queued_.begin();
  stacks_.add_queued([&](AddressStackId stack) { fragments_[index_of(*next++)].stack = stack; });
  queued_.clear();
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
  if (!queued_.empty()) add_queued();
  const Fragment callers = fragments_[index_of(outer)];
  const Fragment callees = fragments_[index_of(inner)];
  if (callees.stack == AddressStackId::root) return callers;
  if (callers.stack == AddressStackId::root) return callees;
  const auto make = [&] { return index_of(stacks_.join(callers.stack, callees.stack)); };
  return {id_at<AddressStackId>(joined_.find_or_make(key_of_join(outer, inner), make)), callees.leaf};
}

}  // namespace t2s::etl
