#include "trace2speedscope/views/timeline.hpp"

namespace t2s {

Timeline::Timeline(const StackTable& stacks, const std::vector<Run>& runs, std::size_t first, std::size_t last)
    : stacks_(stacks), runs_(runs), position_(first), last_(last) {
  while (first > 0 && runs[first - 1].duration == 0) --first;
  if (first == 0) return;
  move_to(runs[first - 1].stack, 0);
  open_until_ = runs[first - 1].end();
}

const Transition* Timeline::next() {
  for (; position_ < last_; ++position_) {
    const Run& run = runs_[position_];
    if (run.duration == 0) continue;
    if (depth_ > 0 && run.start > open_until_) return move_to(StackId::root, open_until_);
    open_until_ = run.end();
    if (run.stack == open_[depth_].stack) continue;
    ++position_;
    look_ahead();
    return move_to(run.stack, run.start);
  }
  return depth_ == 0 || last_ < runs_.size() ? nullptr : move_to(StackId::root, open_until_);
}

// A stack lies in several far parts of the table, and each is found only through the one before. So a run's stack is
// asked for a part at a time, while the runs before it are written.
void Timeline::look_ahead() {
  for (std::size_t index = 0; index + 1 < prefetched_.size(); ++index)
    prefetched_[index] = stacks_.beyond_prefetch(prefetched_[index + 1]);
  const std::size_t next = position_ + prefetched_.size() - 1;
  prefetched_.back() = next < last_ ? runs_[next].stack : StackId::root;
  for (const StackId stack : prefetched_) stacks_.prefetch(stack);
}

const Transition* Timeline::move_to(StackId target, Nanos time) {
  // A parent's id is below its children's, so the higher of two ids cannot be the common ancestor.
  std::size_t kept = depth_;
  std::size_t added = 0;
  while (true) {
    while (open_[kept].stack > target) --kept;
    const std::size_t nearest_open = index_of(open_[kept].stack);
    std::size_t id = index_of(target);
    if (id == nearest_open) break;
    // Most parents lie right before their child. Counting down, the processor need not wait for one to load the next.
    do {
      if (added == missing_.size()) missing_.resize(2 * added);
      const StackNode node = stacks_[id_at<StackId>(id)];
      missing_[added++] = {id_at<StackId>(id), node.frame};
      target = node.parent;
    } while (--id > nearest_open && index_of(target) == id);
  }
  transition_.time = time;
  transition_.closed.resize(depth_ - kept);
  for (std::size_t index = 0; index < depth_ - kept; ++index) transition_.closed[index] = open_[depth_ - index].frame;
  depth_ = kept + added;
  if (open_.size() <= depth_) open_.resize(depth_ + 1);
  transition_.opened.resize(added);
  for (std::size_t index = 0; index < added; ++index) {
    const OpenFrame opened = missing_[added - 1 - index];
    open_[kept + 1 + index] = opened;
    transition_.opened[index] = opened.frame;
  }
  return &transition_;
}

}  // namespace t2s
