#include "trace2speedscope/views/timeline.hpp"

#include <algorithm>
#include <utility>

namespace t2s {

const Transition* Timeline::next() {
  for (; position_ < runs_.size(); ++position_) {
    const Run& run = runs_[position_];
    if (run.duration == 0) continue;
    if (open_ != StackId::root && run.start > open_until_) break;
    open_until_ = run.end();
    if (run.stack == open_) continue;
    ++position_;
    return move_to(run.stack, run.start);
  }
  return open_ == StackId::root ? nullptr : move_to(StackId::root, open_until_);
}

const Transition* Timeline::move_to(StackId target, Nanos time) {
  transition_.time = time;
  transition_.closed.clear();
  transition_.opened.clear();
  // A parent's id is below its children's, so the higher of two ids cannot be the common ancestor.
  for (StackId from = std::exchange(open_, target); from != target;) {
    const bool closes = from > target;
    StackId& higher = closes ? from : target;
    (closes ? transition_.closed : transition_.opened).push_back(stacks_[higher].frame);
    higher = stacks_[higher].parent;
  }
  std::reverse(transition_.opened.begin(), transition_.opened.end());
  return &transition_;
}

}  // namespace t2s
