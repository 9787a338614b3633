#include "trace2speedscope/views/stack_changes.hpp"

#include <algorithm>
#include <utility>

namespace t2s {
namespace {

constexpr std::size_t runs_read_together = 64;

}  // namespace

StackChanges::StackChanges(const StackTable& stacks, std::span<const Run> runs)
    : stacks_(stacks), runs_(runs), ahead_(new Callers[std::min(runs.size(), runs_read_together)]) {}

StackChange StackChanges::move_to_run(std::size_t index) {
  if (index >= ahead_last_) {
    // In a sorted list the next stack lies just after this one, where the cache has it.
    constexpr std::size_t nearby = 256;
    const StackId target = runs_[index].stack;
    if (target > stack() && index_of(target) - index_of(stack()) < nearby) return move_to(target);
    read_ahead(index);
  }
  const Callers& callers = ahead_[index - ahead_first_];
  return move_to(runs_[index].stack, std::span(callers.nodes).first(callers.count));
}

// A stack lies in several far parts of a table that may be much larger than the cache, and each part is found only
// through the one before. So many stacks are followed at once, a node of each in turn, and their cache misses overlap.
void StackChanges::read_ahead(std::size_t first) {
  struct Walk {
    Callers* callers;
    const StackNode* next;
  };
  ahead_first_ = first;
  ahead_last_ = std::min(runs_.size(), first + runs_read_together);
  const StackNode* const nodes = &stacks_[StackId::root];
  std::array<Walk, runs_read_together> walks{};
  std::size_t unfinished = 0;
  for (std::size_t index = ahead_first_; index < ahead_last_; ++index) {
    Callers& callers = ahead_[index - ahead_first_];
    callers.count = 0;
    if (runs_[index].stack != StackId::root) walks[unfinished++] = {&callers, nodes + index_of(runs_[index].stack)};
  }
  for (std::size_t step = 0; unfinished > 0 && step < ahead_[0].nodes.size(); ++step) {
    for (const Walk walk : std::span(walks).first(std::exchange(unfinished, 0))) {
      const StackNode node = *walk.next;
      walk.callers->nodes[step] = node;
      walk.callers->count = step + 1;
      const StackNode* const parent = nodes + index_of(node.parent);
      prefetch(parent);
      walks[unfinished] = {walk.callers, parent};
      unfinished += parent != nodes ? 1U : 0U;
    }
  }
}

// Returns the depth of the innermost open frame that the stack passes through, and lists its other nodes as missing.
std::size_t StackChanges::find_open_caller(StackId stack) {
  missing_.clear();
  // A parent's id is below its children's, so the higher of two ids cannot be the common ancestor.
  for (std::size_t depth = depth_; stack != StackId::root; stack = missing_.emplace_back(stacks_[stack]).parent) {
    while (open_stacks_[depth] > stack) --depth;
    if (open_stacks_[depth] == stack) return depth;
  }
  return 0;
}

StackChange StackChanges::move_to(StackId target, std::span<const StackNode> inner_nodes) {
  std::size_t kept = find_open_caller(inner_nodes.empty() ? target : inner_nodes.back().parent);
  if (missing_.empty()) {
    const std::size_t most = std::min(depth_, kept + inner_nodes.size());
    for (; kept < most && open_frames_[kept + 1] == inner_nodes.back().frame; ++kept)
      inner_nodes = inner_nodes.first(inner_nodes.size() - 1);
  }
  const std::size_t closed = depth_ - kept;
  if (closed_.size() < closed) closed_.resize(closed);
  std::reverse_copy(open_frames_.data() + kept + 1, open_frames_.data() + depth_ + 1, closed_.data());

  depth_ = kept + missing_.size() + inner_nodes.size();
  if (open_stacks_.size() <= depth_) {
    open_stacks_.resize(depth_ + 1);
    open_frames_.resize(depth_ + 1);
  }
  std::size_t depth = depth_;
  open_stacks_[depth] = target;
  for (const std::span<const StackNode> nodes : {inner_nodes, std::span<const StackNode>(missing_)}) {
    for (const StackNode node : nodes) {
      open_frames_[depth] = node.frame;
      open_stacks_[--depth] = node.parent;
    }
  }
  return {std::span(closed_).first(closed), std::span(open_frames_).subspan(kept + 1, depth_ - kept)};
}

}  // namespace t2s
