// Follows a list of runs, and tells which frames end and which begin from one run's stack to the next.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

struct StackChange {
  std::span<const FrameId> closed;  // deepest first; these come before the opens
  std::span<const FrameId> opened;  // shallowest first
};

class StackChanges {
 public:
  // It starts at the empty stack.
  StackChanges(const StackTable& stacks, std::span<const Run> runs);

  // Both results last until the next move. The index of a run is never below that of the one before.
  StackChange move_to_run(std::size_t index);
  StackChange move_to(StackId stack) { return move_to(stack, {}); }

  [[nodiscard]] StackId stack() const { return open_stacks_[depth_]; }

 private:
  // The innermost nodes of one run's stack, leaf first.
  struct Callers {
    std::array<StackNode, 95> nodes;
    std::size_t count;
  };

  void read_ahead(std::size_t first);
  StackChange move_to(StackId target, std::span<const StackNode> inner_nodes);
  std::size_t find_open_caller(StackId stack);

  const StackTable& stacks_;
  std::span<const Run> runs_;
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
};

}  // namespace t2s
