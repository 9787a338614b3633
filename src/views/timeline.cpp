#include "trace2speedscope/views/timeline.hpp"

namespace t2s {

Timeline::Timeline(const StackTable& stacks, const std::vector<Run>& runs, std::size_t first, std::size_t last)
    : runs_(std::span(runs).subspan(first, last - first)), ends_track_(last == runs.size()), changes_(stacks, runs_) {
  while (first > 0 && runs[first - 1].duration == 0) --first;
  if (first == 0) return;
  changes_.move_to(runs[first - 1].stack);
  open_until_ = runs[first - 1].end();
}

const Transition* Timeline::next() {
  const bool is_open = changes_.stack() != StackId::root;
  for (; position_ < runs_.size(); ++position_) {
    const Run& run = runs_[position_];
    if (run.duration == 0) continue;
    if (is_open && run.start > open_until_) return close_all();
    open_until_ = run.end();
    if (run.stack != changes_.stack()) return &(transition_ = {changes_.move_to_run(position_++), run.start});
  }
  return is_open && ends_track_ ? close_all() : nullptr;
}

const Transition* Timeline::close_all() { return &(transition_ = {changes_.move_to(StackId::root), open_until_}); }

}  // namespace t2s
