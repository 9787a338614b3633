#include "open_frames.hpp"

#include <algorithm>

namespace t2s::speedscope {

OpenFrames::Closed OpenFrames::close_further_out(FrameId frame) {
  // Every frame above the closed one gets a new stack, so without a bound a few bytes could ask for many.
  constexpr std::size_t farthest = 256;
  const std::size_t depth = frames_.size();
  for (std::size_t above = 1; above < std::min(depth, farthest); ++above) {
    const std::size_t index = depth - 1 - above;
    if (frames_[index] != frame) continue;
    frames_.erase(frames_.begin() + static_cast<std::ptrdiff_t>(index));
    stacks_.resize(std::min(stacks_.size(), index));
    return Closed::further_out;
  }
  return Closed::nothing;
}

StackId OpenFrames::stack(StackTable& table) {
  StackId stack = stacks_.empty() ? StackId::root : stacks_.back();
  while (stacks_.size() < frames_.size()) {
    stack = table.child(stack, frames_[stacks_.size()]);
    stacks_.push_back(stack);
  }
  return stack;
}

}  // namespace t2s::speedscope
