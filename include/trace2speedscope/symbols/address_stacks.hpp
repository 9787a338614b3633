// Stacks of raw addresses. Names arrive at the end of a trace, so binary readers put these in their runs, and
// name_addresses() swaps them for stacks of frames.
#pragma once

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/model/stack_table.hpp"

namespace t2s {

struct Site {
  enum class Role : std::uint8_t {
    address,
    return_address,  // lies just past its call, perhaps in the next function
    frame,           // `value` is a frame that needs no naming, such as [truncated]
  };
  std::uint64_t value = 0;
  Role role = Role::address;

  static Site of_frame(FrameId frame) { return {index_of(frame), Role::frame}; }
  [[nodiscard]] std::uint64_t hash() const { return hash_key(value, static_cast<std::uint64_t>(role)); }
  bool operator==(const Site&) const = default;
};

// Throws past the limit.
void check_stack_depth(const ByteCursor& addresses, std::size_t pointer_size);

class AddressStacks {
 public:
  StackId child(StackId parent, Site site) { return tree_.child(parent, id_at<FrameId>(sites_.intern(site))); }
  // `addresses` run from the leaf outwards, as every trace format stores them. The leaf is an exact address, and the
  // others get `caller_role`.
  StackId extend(StackId parent, ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role);
  // The same for many stacks, which is faster: queue them, and take their ids in that order.
  void queue(StackId parent, ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role);
  std::span<const StackWalk> extend_queued() { return queued_.extend(tree_); }
  // `inner` called from `outer`.
  StackId join(StackId outer, StackId inner);
  // Frees what only adding needs.
  void drop_index() { tree_.drop_index(); }

  // The frame id of a node here is the number of its site.
  [[nodiscard]] const StackTable& tree() const { return tree_; }
  [[nodiscard]] const InternTable<Site>& sites() const { return sites_; }

 private:
  void add_sites(ByteCursor addresses, std::size_t pointer_size, Site::Role caller_role, std::vector<FrameId>& sites);

  StackBatch queued_;
  StackTable tree_;
  InternTable<Site> sites_;
  std::vector<FrameId> scratch_;
};

}  // namespace t2s
