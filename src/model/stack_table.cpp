#include "trace2speedscope/model/stack_table.hpp"

#include <algorithm>
#include <array>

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

// A walk that reaches a node most likely goes on through those that follow it.
void StackTable::prefetch_from(std::size_t id) const {
  constexpr std::size_t nodes_in_a_cache_line = 8;
  for (std::size_t line = 0; line < 3; ++line)
    prefetch(&nodes_[std::min(id + line * nodes_in_a_cache_line, size() - 1)]);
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
      if (id != HashIndex::missing) prefetch_from(id);
    }
    for (StackWalk* walk : unfinished) {
      const std::size_t known = size();
      *walk = {child(walk->stack, walk->rest.front()), walk->rest.subspan(1)};
      // What follows a new node is new too, and belongs right after it.
      if (size() > known) *walk = {extend(walk->stack, walk->rest), {}};
    }
  }
}

void StackTable::add_translated(const StackTranslation& translation, std::size_t first, std::size_t last) {
  const std::span<StackId> new_stacks = translation.new_stacks;
  for (std::size_t id = first; id < last;) {
    const std::size_t end = std::min(last, id + translated_together);
    prefetch_branches(translation, id, end);
    while (id < end) {
      const StackNode node = translation.from.nodes_[id];
      const StackId parent = new_stacks[index_of(node.parent)];
      const FrameId frame = translation.new_frames[index_of(node.frame)];
      if (frame == FrameId::invalid || parent == StackId::root || parent == StackId::dropped) {
        new_stacks[id] = translation.translate_other(id_at<StackId>(id));
        ++id;
        continue;
      }
      const StackId stack = new_stacks[id++] = child(parent, frame);
      if (index_of(stack) == size() - 1) id = append_callees(translation, id, end);
    }
  }
}

// A node that lies far from its parent costs a cache miss for the parent's new id, and then two for its own look-up.
// Asking for all of those ahead lets them overlap. A parent that has no new id yet only wastes a prefetch.
void StackTable::prefetch_branches(const StackTranslation& translation, std::size_t first, std::size_t last) const {
  if (last - first < translated_together / 16) return;
  std::array<StackNode, translated_together> far;  // NOLINT(*-member-init): only what was written is read
  std::size_t count = 0;
  for (std::size_t id = first; id < last; ++id) {
    far[count] = translation.from.nodes_[id];
    count += index_of(far[count].parent) != id - 1 ? 1U : 0U;
  }
  for (const StackNode& node : std::span(far).first(count)) prefetch(&translation.new_stacks[index_of(node.parent)]);
  for (const StackNode& node : std::span(far).first(count)) {
    const StackId parent = translation.new_stacks[index_of(node.parent)];
    prefetch(&nodes_[std::min(index_of(parent) + std::size_t{1}, size() - 1)]);
    branches_.prefetch_slot(StackNode{parent, translation.new_frames[index_of(node.frame)]}.hash());
  }
}

// The node before `first` has become our last, and so has no children yet. The row of calls that follows it in the
// other tree is therefore new, and needs no look-up. Returns where that row ends.
std::size_t StackTable::append_callees(const StackTranslation& translation, std::size_t first, std::size_t last) {
  const std::span<const FrameId> new_frames = translation.new_frames;
  const std::span<StackId> new_stacks = translation.new_stacks;
  const std::span<const StackNode> old_nodes(&translation.from.nodes_[0], last);
  StackNode* end = nodes_.room_for(last - first);
  std::size_t parent = size() - 1;
  std::size_t id = first;
  for (; id < last && index_of(old_nodes[id].parent) == id - 1; ++id) {
    const FrameId frame = new_frames[index_of(old_nodes[id].frame)];
    if (frame == FrameId::invalid) break;
    *end++ = {id_at<StackId>(parent), frame};
    new_stacks[id] = id_at<StackId>(++parent);
  }
  nodes_.end_at(end);
  return id;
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
