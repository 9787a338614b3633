#include "trace2speedscope/model/stack_table.hpp"

#include <algorithm>

namespace t2s {

StackId StackTable::extend(StackId parent, std::span<const FrameId> frames) {
  for (const FrameId frame : frames) parent = child(parent, frame);
  return parent;
}

void StackTable::frames_of(StackId stack, std::vector<FrameId>& frames) const {
  frames.clear();
  for (; stack != StackId::root; stack = (*this)[stack].parent) frames.push_back((*this)[stack].frame);
  std::reverse(frames.begin(), frames.end());
}

std::vector<Weight> StackTable::sum_subtrees(std::vector<Weight> weights) const {
  for (std::size_t id = size() - 1; id > 0; --id) weights[index_of(nodes_[id].parent)] += weights[id];
  return weights;
}

std::vector<std::uint32_t> StackTable::depths() const {
  std::vector<std::uint32_t> depth(size());
  for (std::size_t id = 1; id < size(); ++id) depth[id] = depth[index_of(nodes_[id].parent)] + 1;
  return depth;
}

StackChildren::StackChildren(const StackTable& stacks, std::span<const FrameId> frame_order)
    : stacks_(stacks), first_child_(stacks.size(), StackId::root), next_sibling_(stacks.size(), StackId::root) {
  const auto link = [this](StackId node) {
    StackId& first = first_child_[index_of(stacks_[node].parent)];
    next_sibling_[index_of(node)] = first;
    first = node;
  };
  for (std::size_t id = stacks.size() - 1; id > 0; --id) link(id_at<StackId>(id));
  if (frame_order.empty()) return;
  const auto rank = [&](StackId node) { return frame_order[index_of(stacks[node].frame)]; };

  std::vector<StackId> siblings;
  for (StackId& first : first_child_) {
    if (first == StackId::root || next_sibling_[index_of(first)] == StackId::root) continue;
    siblings.clear();
    for (StackId node = first; node != StackId::root; node = next_sibling_[index_of(node)]) siblings.push_back(node);
    std::sort(siblings.begin(), siblings.end(), [&](StackId a, StackId b) { return rank(a) > rank(b); });
    first = StackId::root;
    for (const StackId node : siblings) link(node);
  }
}

}  // namespace t2s
