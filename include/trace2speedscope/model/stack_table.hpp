// Every distinct stack as one node of a tree. A parent's id is below its children's, so a forward loop visits callers
// before callees and a backward loop sums subtrees. Nothing recurses on depth.
#pragma once

#include <span>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s {

struct StackNode {
  StackId parent;
  FrameId frame;

  bool operator==(const StackNode&) const = default;
};

class StackTable {
 public:
  // `parent` with `frame` called from it. An invalid frame is skipped, so that its callers stay.
  StackId child(StackId parent, FrameId frame) {
    if (frame == FrameId::invalid) return parent;
    // Most nodes are made right after their parent. Those are found by position, with no cache miss, and only the
    // nodes where stacks branch need the index.
    const StackNode node{parent, frame};
    std::size_t id = index_of(parent) + std::size_t{1};
    if (id < nodes_.size() && nodes_[id] != node) {
      id = branches_.find_or_add(hash_pair(index_of(parent), index_of(frame)), nodes_.size(),
                                 [&](std::uint32_t other) { return nodes_[other] == node; });
    }
    if (id == nodes_.size()) nodes_.push_back(node);
    return id_at<StackId>(id);
  }

  // `frames` run from the outermost to the leaf.
  StackId extend(StackId parent, std::span<const FrameId> frames);
  void frames_of(StackId stack, std::vector<FrameId>& frames) const;

  const StackNode& operator[](StackId stack) const { return nodes_[index_of(stack)]; }
  // Asks for a stack's inner nodes ahead of their use. They mostly lie just before it, and are seldom in the cache.
  void prefetch([[maybe_unused]] StackId stack) const {
#ifdef __GNUC__
    constexpr std::size_t nodes_in_a_cache_line = 8;
    for (std::size_t back = 0; back <= 4 * nodes_in_a_cache_line && back < index_of(stack);
         back += nodes_in_a_cache_line) {
      __builtin_prefetch(&nodes_[index_of(stack) - back]);
    }
#endif
  }
  // Counts the root, which stands for the empty stack.
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }

  // From the weight that ends in each stack to the weight that passes through it.
  [[nodiscard]] std::vector<Weight> sum_subtrees(std::vector<Weight> weights) const;
  // The number of frames in each stack.
  [[nodiscard]] std::vector<std::uint32_t> depths() const;

 private:
  std::vector<StackNode> nodes_{{StackId::root, FrameId::invalid}};
  HashIndex branches_;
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
