#include "trace2speedscope/model/stack_table.hpp"

#include <algorithm>

namespace t2s {

StackId StackTable::branch(StackNode node) {
  if (!indexed_) {
    for (std::size_t id = 1; id < size(); ++id) {
      if (index_of(nodes_[id].parent) != id - 1) branches_.add(nodes_[id].hash(), id);
    }
    indexed_ = true;
  }
  const std::uint32_t id =
      branches_.find_or_add(node.hash(), size(), [&](std::uint32_t other) { return nodes_[other] == node; });
  if (id == size()) nodes_.push_back(node);
  return id_at<StackId>(id);
}

void StackTable::drop_index() {
  branches_ = {};
  indexed_ = false;
}

bool StackTable::relabel(std::span<const FrameId> new_frames) {
  std::vector<std::uint32_t> sharers(new_frames.size());
  for (const FrameId frame : new_frames) ++sharers[index_of(frame)];
  const auto changed = [&](std::size_t id) {
    return StackNode{nodes_[id].parent, new_frames[index_of(nodes_[id].frame)]};
  };
  // Only siblings can become equal, and of those at most one lies right after the parent.
  InternTable<StackNode> at_risk;
  for (std::size_t id = 1; id < size(); ++id) {
    const std::size_t neighbour = index_of(nodes_[id].parent) + std::size_t{1};
    if (id == neighbour || sharers[index_of(changed(id).frame)] == 1) continue;
    if (changed(neighbour) == changed(id) || at_risk.find(changed(id)) != HashIndex::missing) return false;
    at_risk.add(changed(id));
  }
  for (std::size_t id = 1; id < size(); ++id) nodes_[id].frame = new_frames[index_of(nodes_[id].frame)];
  drop_index();
  return true;
}

void StackTable::follow_neighbours(StackWalk& walk) const {
  const std::size_t start = index_of(walk.stack);
  const std::size_t most = std::min(walk.rest.size(), size() - start - 1);
  std::size_t steps = 0;
  while (steps < most && nodes_[start + steps + 1] == StackNode{id_at<StackId>(start + steps), walk.rest[steps]})
    ++steps;
  walk = {id_at<StackId>(start + steps), walk.rest.subspan(steps)};
}

// Each round takes every walk over one branch, in three passes: ask for its slot, ask for its node, and use them.
void StackTable::extend_all(std::span<StackWalk> walks) {
  const auto next_hash = [](const StackWalk* walk) { return StackNode{walk->stack, walk->rest.front()}.hash(); };
  std::vector<StackWalk*> unfinished;
  unfinished.reserve(walks.size());
  for (StackWalk& walk : walks) unfinished.push_back(&walk);
  while (!unfinished.empty()) {
    for (StackWalk* walk : unfinished) {
      follow_neighbours(*walk);
      if (!walk->rest.empty()) branches_.prefetch_slot(next_hash(walk));
    }
    std::erase_if(unfinished, [](const StackWalk* walk) { return walk->rest.empty(); });
    for (const StackWalk* walk : unfinished) {
      const std::uint32_t id = branches_.guess(next_hash(walk));
      if (id != HashIndex::missing) prefetch(id_at<StackId>(std::min<std::size_t>(id + prefetched_nodes, size() - 1)));
    }
    for (StackWalk* walk : unfinished) {
      const std::size_t known = size();
      *walk = {child(walk->stack, walk->rest.front()), walk->rest.subspan(1)};
      // What follows a new node is new too, and belongs right after it.
      if (size() > known) *walk = {extend(walk->stack, walk->rest), {}};
    }
  }
}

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

std::span<const StackWalk> StackBatch::extend(StackTable& table) {
  walks_.clear();
  std::size_t start = 0;
  for (const auto& [parent, end] : ends_) {
    walks_.push_back({parent, std::span(frames_).subspan(start, end - start)});
    start = end;
  }
  table.extend_all(walks_);
  frames_.clear();
  ends_.clear();
  return walks_;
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
