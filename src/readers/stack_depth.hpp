// The limit on the frames of a stack, for the readers that build stacks of frames themselves.
#pragma once

#include <cstddef>
#include <string>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {

// The cause, for a caller that adds the place to it.
inline std::string too_deep_stack() {
  return formatted("a stack is deeper than the limit of {} frames", limits::stack_depth);
}

inline void check_stack_depth(std::size_t frames) {
  if (frames > limits::stack_depth) throw Error(too_deep_stack());
}

}  // namespace t2s
