// Every distinct stack as one node of a tree. A parent's id is below its children's, so a forward loop visits callers
// before callees and a backward loop sums subtrees. Nothing recurses on depth.
#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/base/plain_array.hpp"

namespace t2s {

struct StackNode {
  StackId parent;
  FrameId frame;

  [[nodiscard]] std::uint64_t hash() const { return hash_key(index_of(parent), index_of(frame)); }
  bool operator==(const StackNode&) const = default;
};

// A stack on its way into a table: the part that is there, and the frames still to add, outermost first.
struct StackWalk {
  StackId stack = StackId::root;
  std::span<const FrameId> rest;
};

class StackTable;

// How the nodes of one tree become nodes of another, in which their frames have other ids and some may be equal.
struct StackTranslation {
  const StackTable& from;
  std::span<const FrameId> new_frames;  // by old frame id
  std::span<StackId> new_stacks;        // by old stack id
  // Gives the new id of a node whose new frame is invalid, or whose new parent is the root or is dropped.
  std::function<StackId(StackId)> translate_other;
};

class StackTable {
 public:
  StackTable() = default;
  // `nodes` start with the root, and no two are equal.
  explicit StackTable(PlainArray<StackNode> nodes) : nodes_(std::move(nodes)), indexed_(false) {}

  // `parent` with `frame` called from it. An invalid frame is skipped, so that its callers stay.
  StackId child(StackId parent, FrameId frame) {
    if (frame == FrameId::invalid) return parent;
    // Most nodes are made right after their parent. Those are found by position, with no cache miss, and only the
    // nodes where stacks branch need the index.
    const StackNode node{parent, frame};
    const std::size_t next = index_of(parent) + std::size_t{1};
    if (next == nodes_.size()) {
      nodes_.push_back(node);
    } else if (nodes_[next] != node) {
      return branch(node);
    }
    return id_at<StackId>(next);
  }

  // `frames` run from the outermost to the leaf.
  StackId extend(StackId parent, std::span<const FrameId> frames);
  // The same for some dozens of stacks, whose cache misses then overlap. Each walk ends with its whole stack.
  void extend_all(std::span<StackWalk> walks);
  // Adds the other tree's nodes from `first` up to `last`, and fills in their new ids. Their parents have theirs
  // already.
  void add_translated(const StackTranslation& translation, std::size_t first, std::size_t last);
  void frames_of(StackId stack, std::vector<FrameId>& frames) const;

  // Gives each node the frame `new_frames[its own]`, unless two nodes would then be equal. Returns whether it did.
  bool relabel(std::span<const FrameId> new_frames);
  // Frees the index of branches, which is made again when it is next needed.
  void drop_index();

  const StackNode& operator[](StackId stack) const { return nodes_[index_of(stack)]; }
  // Counts the root, which stands for the empty stack.
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }

  // From the weight that ends in each stack to the weight that passes through it.
  [[nodiscard]] std::vector<Weight> sum_subtrees(std::vector<Weight> weights) const;
  // The number of frames in each stack.
  [[nodiscard]] std::vector<std::uint32_t> depths() const;

 private:
  static constexpr std::size_t translated_together = 1024;

  StackId branch(StackNode node);
  void follow_neighbours(StackWalk& walk) const;
  void prefetch_from(std::size_t id) const;
  void prefetch_branches(const StackTranslation& translation, std::size_t first, std::size_t last) const;
  std::size_t append_callees(const StackTranslation& translation, std::size_t first, std::size_t last);

  PlainArray<StackNode> nodes_{1, {StackId::root, FrameId::invalid}};
  HashIndex branches_;
  bool indexed_ = true;
};

// Gathers stacks for StackTable::extend_all().
class StackBatch {
 public:
  // Append a stack's frames here, outermost first, and then end it.
  std::vector<FrameId>& frames() { return frames_; }
  void end_stack(StackId parent) { ends_.emplace_back(parent, frames_.size()); }

  // Empties the batch. The result is in the order of the stacks, and lasts until the next call.
  std::span<const StackWalk> extend(StackTable& table);

 private:
  std::vector<FrameId> frames_;
  std::vector<std::pair<StackId, std::size_t>> ends_;
  std::vector<StackWalk> walks_;
};

// The tree's downward links.
class StackChildren {
 public:
  // `frame_order` ranks the frames, to order the children of each node. Without it they are in the order of their ids.
  explicit StackChildren(const StackTable& stacks, std::span<const FrameId> frame_order = {});

  // Depth first, over all nodes but the root. `enter` returns whether to go on into the node's children.
  template <class Enter, class Leave>
  void walk(Enter enter, Leave leave) const {
    StackId node = first_child_[0];
    while (node != StackId::root) {
      if (enter(node) && first_child_[index_of(node)] != StackId::root) {
        node = first_child_[index_of(node)];
        continue;
      }
      for (; node != StackId::root; node = stacks_[node].parent) {
        leave(node);
        if (next_sibling_[index_of(node)] == StackId::root) continue;
        node = next_sibling_[index_of(node)];
        break;
      }
    }
  }

 private:
  const StackTable& stacks_;
  std::vector<StackId> first_child_;
  std::vector<StackId> next_sibling_;
};

}  // namespace t2s
