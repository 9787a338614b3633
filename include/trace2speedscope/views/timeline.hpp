// Expands a track's runs into frames that open and close, one instant at a time. Nothing is stored or sorted, and no
// frame is open for zero time.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

struct Transition {
  Nanos time = 0;
  std::span<const FrameId> closed;  // deepest first; these come before the opens
  std::span<const FrameId> opened;  // shallowest first
};

class Timeline {
 public:
  Timeline(const StackTable& stacks, const std::vector<Run>& runs) : Timeline(stacks, runs, 0, runs.size()) {}
  // Only the transitions that lead into the runs from `first` up to `last`, and the closing one if those are the last.
  Timeline(const StackTable& stacks, const std::vector<Run>& runs, std::size_t first, std::size_t last);

  // Lasts until the next call; null at the end.
  const Transition* next();

 private:
  // The innermost nodes of one run's stack, leaf first.
  struct Callers {
    std::array<StackNode, 95> nodes;
    std::size_t count;
  };

  void read_ahead();
  const Transition* move_to(StackId target, std::span<const StackNode> inner_nodes, Nanos time);
  std::size_t find_open_caller(StackId stack);

  const StackTable& stacks_;
  const std::vector<Run>& runs_;
  std::size_t position_;
  std::size_t last_;
  // For the runs from `ahead_first_` up to `ahead_last_`.
  std::unique_ptr<Callers[]> ahead_;  // NOLINT(*-c-arrays): a vector would clear it, for each part of each track
  std::size_t ahead_first_ = 0;
  std::size_t ahead_last_ = 0;
  // These two have the root and then `depth_` open frames. They never shrink, nor does `closed_`.
  std::vector<StackId> open_stacks_{StackId::root};
  std::vector<FrameId> open_frames_{FrameId::invalid};
  std::size_t depth_ = 0;
  std::vector<FrameId> closed_;
  std::vector<StackNode> missing_;  // the nodes to open that were not read ahead, leaf first
  Nanos open_until_ = 0;
  Transition transition_;
};

}  // namespace t2s
