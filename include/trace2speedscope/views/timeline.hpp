// Expands a track's runs into frames that open and close, one instant at a time. Nothing is stored or sorted, and no
// frame is open for zero time.
#pragma once

#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

struct Transition {
  Nanos time = 0;
  std::vector<FrameId> closed;  // deepest first; these come before the opens
  std::vector<FrameId> opened;  // shallowest first
};

class Timeline {
 public:
  Timeline(const StackTable& stacks, const std::vector<Run>& runs) : stacks_(stacks), runs_(runs) {}

  // Lasts until the next call; null at the end.
  const Transition* next();

 private:
  const Transition* move_to(StackId target, Nanos time);

  const StackTable& stacks_;
  const std::vector<Run>& runs_;
  std::size_t position_ = 0;
  std::vector<StackId> open_{StackId::root};
  std::vector<StackId> missing_;
  Nanos open_until_ = 0;
  Transition transition_;
};

}  // namespace t2s
