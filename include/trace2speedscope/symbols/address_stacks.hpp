// Stacks of raw addresses. Names arrive at the end of a trace, so binary readers put these in their runs, and
// symbolize() swaps them for stacks of frames.
#pragma once

#include <cstdint>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/model/stack_link.hpp"
#include "trace2speedscope/model/stack_table.hpp"

namespace t2s {

enum class AddressId : std::uint32_t {};
enum class AddressStackId : std::uint32_t { root };

// A run has one field for its stack, whichever kind that is. These two are the only way across.
constexpr StackId to_run_stack(AddressStackId stack) { return id_at<StackId>(index_of(stack)); }
constexpr AddressStackId from_run_stack(StackId stack) { return id_at<AddressStackId>(index_of(stack)); }

struct Address {
  enum class Role : std::uint8_t {
    instruction,
    return_address,  // lies just past its call, perhaps in the next function
    marker,          // `value` is the id of a frame that is no code, such as [truncated]
    link,            // `value` is the index of a StackLink, which applies to the stack so far
  };
  std::uint64_t value = 0;
  Role role = Role::instruction;

  static Address of_marker(FrameId frame) { return {index_of(frame), Role::marker}; }
  [[nodiscard]] std::uint64_t hash() const { return hash_key(value, static_cast<std::uint64_t>(role)); }
  bool operator==(const Address&) const = default;
};

// A link is one node at the end of a stack, so a chain of async callers costs a node for each, and not their frames.
struct StackLink {
  AddressStackId origin = AddressStackId::root;    // may end in a link itself
  AddressStackId activity = AddressStackId::root;  // markers that go before all else: a request, and those inside it
  LinkKind kind = LinkKind::none;
  Unlinked otherwise = Unlinked::stays;

  [[nodiscard]] std::uint64_t hash() const {
    return hash_key(std::uint64_t{index_of(origin)} << 8 | index_of(kind),
                    std::uint64_t{index_of(activity)} << 8 | index_of(otherwise));
  }
  bool operator==(const StackLink&) const = default;
};

// Windows and Linux both keep the top of the address space for the kernel.
constexpr bool is_kernel_address(std::uint64_t address, std::size_t pointer_size = 8) {
  constexpr std::uint64_t lowest_of_64_bits = 0xFFFF000000000000;
  constexpr std::uint64_t lowest_of_32_bits = 0x80000000;
  return address >= (pointer_size == 8 ? lowest_of_64_bits : lowest_of_32_bits);
}

// Throws if the stack is deeper than limits::stack_depth.
void check_stack_depth(const ByteCursor& addresses, std::size_t pointer_size);

class AddressStacks {
 public:
  AddressStackId child(AddressStackId parent, Address address) {
    return from_run_stack(tree_.child(to_run_stack(parent), id_at<FrameId>(addresses_.intern(address))));
  }
  // `addresses` run from the leaf outwards, as every trace format stores them. The leaf is an instruction, and the
  // others get `caller_role`.
  AddressStackId add(ByteCursor addresses, std::size_t pointer_size, Address::Role caller_role);
  // Many stacks are added faster together: queue them, and add_queued() calls take(id) for each, in that order.
  void queue(AddressStackId parent, ByteCursor addresses, std::size_t pointer_size, Address::Role caller_role);
  // A stack may also be queued call by call, from the outermost.
  void queue_call(Address address) { queued_.frames().push_back(id_at<FrameId>(addresses_.intern(address))); }
  void end_queued_calls(AddressStackId parent) { queued_.end_stack(to_run_stack(parent)); }
  template <class Take>
  void add_queued(Take take) {
    for (const StackWalk& walk : queued_.extend(tree_)) take(from_run_stack(walk.stack));
  }
  // The stack in which `outer` calls `inner`.
  AddressStackId join(AddressStackId outer, AddressStackId inner);
  AddressStackId link(AddressStackId stack, const StackLink& link) {
    return child(stack, {links_.intern(link), Address::Role::link});
  }
  // Null unless the stack ends in a link. The pointer lasts until the next link is added.
  [[nodiscard]] const StackLink* link_of(AddressStackId stack) const {
    if (stack == AddressStackId::root) return nullptr;
    const Address& leaf = (*this)[leaf_of(stack)];
    return leaf.role == Address::Role::link ? &links_[leaf.value] : nullptr;
  }
  [[nodiscard]] bool has_links() const { return links_.size() > 0; }
  // Frees the memory that only adding needs.
  void drop_index() { tree_.drop_index(); }

  // As in a StackTable, a parent's id is below its children's.
  [[nodiscard]] AddressStackId parent_of(AddressStackId stack) const {
    return from_run_stack(tree_[to_run_stack(stack)].parent);
  }
  [[nodiscard]] AddressId leaf_of(AddressStackId stack) const {
    return id_at<AddressId>(index_of(tree_[to_run_stack(stack)].frame));
  }
  const Address& operator[](AddressId address) const { return addresses_[index_of(address)]; }
  // Where a StackTable usually holds the id of a frame, this one holds that of an address.
  [[nodiscard]] const StackTable& tree() const { return tree_; }
  [[nodiscard]] std::size_t stack_count() const { return tree_.size(); }
  [[nodiscard]] std::size_t address_count() const { return addresses_.size(); }

 private:
  void append_ids(ByteCursor addresses, std::size_t pointer_size, Address::Role caller_role, std::vector<FrameId>& ids);

  // Callers repeat from stack to stack, and finding one here takes a single comparison.
  struct RecentAddress {
    Address address{0, Address::Role::link};
    FrameId id = FrameId::invalid;
  };
  static constexpr unsigned recent_bits = 12;
  std::vector<RecentAddress> recent_ = std::vector<RecentAddress>(std::size_t{1} << recent_bits);

  StackBatch queued_;
  StackTable tree_;
  InternTable<Address> addresses_;
  InternTable<StackLink> links_;
  std::vector<FrameId> scratch_;
};

}  // namespace t2s
