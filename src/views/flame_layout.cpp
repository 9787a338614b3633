#include "trace2speedscope/views/flame_layout.hpp"

#include <algorithm>
#include <map>

namespace t2s {

std::vector<FlameBox> lay_out_flames(const StackTable& stacks, const std::vector<Weight>& inclusive, Weight least) {
  std::map<StackId, std::vector<StackId>> children;
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    if (inclusive[id] >= least) children[stacks[id_at<StackId>(id)].parent].push_back(id_at<StackId>(id));
  }
  std::vector<FlameBox> boxes;
  std::vector<FlameBox> waiting{{StackId::root, 0, 0, inclusive.front()}};
  while (!waiting.empty()) {
    const FlameBox box = boxes.emplace_back(waiting.back());
    waiting.pop_back();
    std::vector<StackId>& callees = children[box.stack];
    std::stable_sort(callees.begin(), callees.end(),
                     [&](StackId a, StackId b) { return inclusive[index_of(a)] > inclusive[index_of(b)]; });
    Weight left = box.left;
    for (const StackId callee : callees) {
      waiting.push_back({callee, box.depth + 1, left, inclusive[index_of(callee)]});
      left += waiting.back().width;
    }
    std::reverse(waiting.end() - static_cast<std::ptrdiff_t>(callees.size()), waiting.end());
  }
  return boxes;
}

}  // namespace t2s
