// Expands a track's runs into frames that open and close, one instant at a time. Nothing is stored or sorted, and no
// frame is open for zero time.
#pragma once

#include <span>
#include <vector>

#include "trace2speedscope/views/stack_changes.hpp"

namespace t2s {

struct Transition : StackChange {
  Nanos time = 0;
};

class Timeline {
 public:
  Timeline(const StackTable& stacks, const std::vector<Run>& runs) : Timeline(stacks, runs, 0, runs.size()) {}
  // Only the transitions that lead into the runs from `first` up to `last`, and the closing one if those are the last.
  Timeline(const StackTable& stacks, const std::vector<Run>& runs, std::size_t first, std::size_t last);

  // Lasts until the next call; null at the end.
  const Transition* next();

 private:
  const Transition* close_all();

  std::span<const Run> runs_;
  bool ends_track_;
  StackChanges changes_;
  std::size_t position_ = 0;
  Nanos open_until_ = 0;
  Transition transition_;
};

}  // namespace t2s
