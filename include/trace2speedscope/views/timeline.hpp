// Expands a track's runs into frames that open and close, one instant at a time. Nothing is stored or sorted, and no
// frame is open for zero time.
#pragma once

#include <array>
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
  Timeline(const StackTable& stacks, const std::vector<Run>& runs) : Timeline(stacks, runs, 0, runs.size()) {}
  // Only the transitions that lead into the runs from `first` up to `last`, and the closing one if those are the last.
  Timeline(const StackTable& stacks, const std::vector<Run>& runs, std::size_t first, std::size_t last);

  // Lasts until the next call; null at the end.
  const Transition* next();

 private:
  struct OpenFrame {
    StackId stack = StackId::root;
    FrameId frame = FrameId::invalid;
  };

  void look_ahead();
  const Transition* move_to(StackId target, Nanos time);

  const StackTable& stacks_;
  const std::vector<Run>& runs_;
  std::size_t position_;
  std::size_t last_;
  // The root and then `depth_` open frames. Neither array ever shrinks.
  std::vector<OpenFrame> open_{OpenFrame{}};
  std::vector<OpenFrame> missing_{OpenFrame{}};
  std::size_t depth_ = 0;
  // For each of the next runs, the part of its stack that was last prefetched.
  std::array<StackId, 4> prefetched_{};
  Nanos open_until_ = 0;
  Transition transition_;
};

}  // namespace t2s
