// Finds in each stack the innermost function of the application, which is the one that its author can change.
#pragma once

#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

class OwnCode {
 public:
  explicit OwnCode(const StackSource& source);

  // The part of the stack that ends in its innermost own frame; the root if it has none.
  [[nodiscard]] StackId innermost(StackId stack) const { return innermost_[index_of(stack)]; }
  [[nodiscard]] bool has_own_frame(StackId stack) const { return innermost(stack) != StackId::root; }
  // FrameId::invalid for a stack that belongs to no request.
  [[nodiscard]] FrameId request_of(StackId stack) const {
    return requests_.empty() ? FrameId::invalid : requests_[index_of(stack)];
  }
  // Whether the stack is in the application's code, or in a library that serves one of its requests.
  [[nodiscard]] bool is_for_application(StackId stack) const {
    return has_own_frame(stack) || request_of(stack) != FrameId::invalid;
  }
  [[nodiscard]] Marker leaf_marker(StackId stack) const {
    return source_.frames.marker_of(source_.stacks[stack].frame);
  }
  // The stack without the markers at its end, unless it has nothing else.
  [[nodiscard]] StackId without_markers(StackId stack) const;
  // The library function that the innermost own frame calls; FrameId::invalid if there is none.
  [[nodiscard]] FrameId library_call(StackId stack) const;

 private:
  const StackSource& source_;
  // By stack id.
  std::vector<StackId> innermost_;
  std::vector<FrameId> called_;  // the frame that the innermost own one calls, or FrameId::invalid
  std::vector<FrameId> requests_;
};

}  // namespace t2s
