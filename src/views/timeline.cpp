#include "trace2speedscope/views/timeline.hpp"

namespace t2s {

const Transition* Timeline::next() {
  constexpr std::size_t look_ahead = 3;
  for (; position_ < runs_.size(); ++position_) {
    const Run& run = runs_[position_];
    if (position_ + look_ahead < runs_.size()) stacks_.prefetch(runs_[position_ + look_ahead].stack);
    if (run.duration == 0) continue;
    if (open_.size() > 1 && run.start > open_until_) break;
    open_until_ = run.end();
    if (run.stack == open_.back()) continue;
    ++position_;
    return move_to(run.stack, run.start);
  }
  return open_.size() == 1 ? nullptr : move_to(StackId::root, open_until_);
}

const Transition* Timeline::move_to(StackId target, Nanos time) {
  transition_.time = time;
  transition_.closed.clear();
  transition_.opened.clear();
  // A parent's id is below its children's, so the higher of two ids cannot be the common ancestor.
  for (;; target = stacks_[target].parent) {
    for (; open_.back() > target; open_.pop_back()) transition_.closed.push_back(stacks_[open_.back()].frame);
    if (open_.back() == target) break;
    missing_.push_back(target);
  }
  for (; !missing_.empty(); missing_.pop_back())
    transition_.opened.push_back(stacks_[open_.emplace_back(missing_.back())].frame);
  return &transition_;
}

}  // namespace t2s
