// The frames that are open at one point of an evented profile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "trace2speedscope/model/stack_table.hpp"

namespace t2s::speedscope {

class OpenFrames {
 public:
  enum class Closed : std::uint8_t { innermost, further_out, nothing };

  void open(FrameId frame) { frames_.push_back(frame); }
  // An exporter's rounding can put a close after the next open. With A, B and C open, closing B leaves C under A.
  Closed close(FrameId frame) {
    if (frames_.empty() || frames_.back() != frame) return close_further_out(frame);
    frames_.pop_back();
    if (stacks_.size() > frames_.size()) stacks_.pop_back();
    return Closed::innermost;
  }
  // Adds the stack to the table, at the cost of the frames that changed since the last call.
  StackId stack(StackTable& table);
  [[nodiscard]] std::size_t depth() const { return frames_.size(); }

 private:
  Closed close_further_out(FrameId frame);

  std::vector<FrameId> frames_;
  // The stacks that end in each of the first frames.
  std::vector<StackId> stacks_;
};

}  // namespace t2s::speedscope
