#include "trace2speedscope/transforms/calling_lines.hpp"

#include <algorithm>
#include <vector>

#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

bool charge_to_calling_lines(StackSource& source) {
  FrameFlags starts_charging(source.frames.size());
  FrameFlags takes_charge(source.frames.size());
  for (std::size_t id = 0; id < source.frames.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    const bool has_file = !frame.file_of_line().empty();
    starts_charging[id] = has_file && frame.kind == FrameKind::managed;
    takes_charge[id] = has_file || (frame.has_name && origin_of(frame) == Origin::application);
  }
  if (std::find(starts_charging.begin(), starts_charging.end(), true) == starts_charging.end()) return false;

  // By stack id: the stack that takes its weight, or the root if it keeps it.
  std::vector<StackId> charged(source.stacks.size(), StackId::root);
  for (std::size_t id = 1; id < charged.size(); ++id) {
    const StackNode& node = source.stacks[id_at<StackId>(id)];
    const StackId of_caller = charged[index_of(node.parent)];
    const FrameFlags& takers = of_caller == StackId::root ? starts_charging : takes_charge;
    charged[id] = takers[index_of(node.frame)] ? id_at<StackId>(id) : of_caller;
  }
  bool any_cut = false;
  replace_sampled_stacks(source, [&](StackId stack) {
    const StackId taker = charged[index_of(stack)] == StackId::root ? stack : charged[index_of(stack)];
    any_cut = any_cut || taker != stack;
    return taker;
  });
  return any_cut;
}

void forget_managed_first_lines(StackSource& source) {
  map_frames(source, [](FrameId /*id*/, Frame frame, std::string& /*buffer*/) {
    if (frame.kind == FrameKind::managed && frame.line == 0) frame.first_line = 0;
    return frame;
  });
}

}  // namespace t2s
