// The boxes of a flame graph, with the heaviest callee on the left.
#pragma once

#include <vector>

#include "trace2speedscope/model/stack_table.hpp"

namespace t2s {

struct FlameBox {
  StackId stack;
  std::uint32_t depth;
  Weight left;
  Weight width;
};

// Callers before their callees, starting with the root. Boxes narrower than `least` are left out. `inclusive` is by
// stack id.
std::vector<FlameBox> lay_out_flames(const StackTable& stacks, const std::vector<Weight>& inclusive, Weight least);

}  // namespace t2s
