#include "stack_store.hpp"

#include <algorithm>
#include <span>

namespace t2s::nettrace {
namespace {

// The runtime keeps this many frames nearest the leaf, and leaves no mark where it cut.
constexpr std::size_t runtime_depth_limit = 100;

}  // namespace

StackStore::StackStore(AddressStacks& stacks, FrameTable& frames, std::size_t pointer_size)
    : stacks_(stacks),
      no_stack_(stacks.child(AddressStackId::root, Address::of_marker(frames.marker(Marker::no_stack)))),
      truncated_(stacks.child(AddressStackId::root, Address::of_marker(frames.marker(Marker::truncated)))),
      pointer_size_(pointer_size) {}

void StackStore::read_block(ByteCursor content) {
  const std::uint32_t first_id = content.u32();
  const std::uint32_t count = content.u32();
  for (std::uint32_t index = 0; index < count; ++index) define(first_id + index, content.take(content.u32()));
}

void StackStore::define(std::uint32_t id, ByteCursor addresses) {
  if (addresses.left() % pointer_size_ != 0) addresses.fail("a stack is not a whole number of addresses");
  check_stack_depth(addresses, pointer_size_);
  if (slots_.empty()) first_id_ = id;
  slots_.push_back({AddressStackId::root, false, bytes_.size(), addresses.left()});
  bytes_ += addresses.rest();
  if (id == first_id_ + in_a_row_ && scattered_.values().empty()) {
    ++in_a_row_;
  } else {
    scattered_[{id, 0}] = static_cast<std::uint32_t>(slots_.size());
  }
}

void StackStore::forget_all() {
  bytes_.clear();
  slots_.clear();
  interned_ = in_a_row_ = 0;
  if (!scattered_.values().empty()) scattered_ = {};
}

std::uint32_t StackStore::scattered_index_of(std::uint32_t id) {
  if (const std::uint32_t index = scattered_[{id, 0}]; index != 0) return index - 1;
  return id - first_id_ < in_a_row_ ? id - first_id_ : UINT32_MAX;
}

AddressStackId StackStore::use_new(std::uint32_t id, std::uint32_t index) {
  if (index >= slots_.size()) {
    if (id != 0) ++undefined_uses_;
    last_was_cut_ = false;
    return no_stack_;
  }
  while (interned_ < slots_.size()) intern_some();
  bytes_.clear();
  last_was_cut_ = slots_[index].cut;
  return slots_[index].stack;
}

void StackStore::intern_some() {
  constexpr std::size_t batch_size = 48;
  for (Slot& slot : std::span(slots_).subspan(interned_, std::min(slots_.size() - interned_, batch_size))) {
    slot.cut = depth_limited_ && slot.size == runtime_depth_limit * pointer_size_;
    const AddressStackId base = slot.cut ? truncated_ : AddressStackId::root;
    stacks_.queue(slot.size == 0 ? no_stack_ : base,
                  ByteCursor(std::string_view(bytes_).substr(slot.offset, slot.size)), pointer_size_, caller_role_);
  }
  stacks_.add_queued([this](AddressStackId stack) { slots_[interned_++].stack = stack; });
}

}  // namespace t2s::nettrace
