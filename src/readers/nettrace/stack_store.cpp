#include "stack_store.hpp"

namespace t2s::nettrace {
namespace {

// The runtime keeps this many frames nearest the leaf, and leaves no mark where it cut.
constexpr std::size_t runtime_depth_limit = 100;

}  // namespace

StackStore::StackStore(AddressStacks& stacks, FrameTable& frames)
    : stacks_(stacks),
      no_stack_(stacks.child(StackId::root, Site::of_frame(frames.marker(markers::no_stack)))),
      truncated_(stacks.child(StackId::root, Site::of_frame(frames.marker(markers::truncated)))) {}

void StackStore::read_block(ByteCursor content) {
  const std::uint32_t first_id = content.u32();
  const std::uint32_t count = content.u32();
  for (std::uint32_t place = 0; place < count; ++place) define(first_id + place, content.take(content.u32()));
}

void StackStore::define(std::uint32_t id, ByteCursor addresses) {
  if (addresses.left() % pointer_size_ != 0) addresses.fail("a stack is not a whole number of addresses");
  slots_[{id, 0}] = {bytes_.size(), addresses.left(), addresses.file_offset(), true, StackId::root};
  bytes_ += addresses.rest();
}

void StackStore::forget_all() {
  bytes_.clear();
  slots_ = {};
}

StackId StackStore::use(std::uint32_t id) {
  Slot& slot = slots_[{id, 0}];
  if (!slot.defined && id != 0) ++undefined_uses_;
  last_was_cut_ = depth_limited_ && slot.size == runtime_depth_limit * pointer_size_;
  if (slot.size == 0) return no_stack_;
  if (slot.stack == StackId::root) {
    const ByteCursor addresses(std::string_view(bytes_).substr(slot.offset, slot.size), slot.file_offset);
    slot.stack =
        stacks_.extend(last_was_cut_ ? truncated_ : StackId::root, addresses, pointer_size_, Site::Role::address);
  }
  return slot.stack;
}

}  // namespace t2s::nettrace
