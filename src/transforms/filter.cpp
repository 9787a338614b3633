#include "trace2speedscope/transforms/reshape.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// By stack id: whether the stack has any of the frames.
std::vector<char> passing_through(const StackTable& stacks, const FrameFlags& frames) {
  std::vector<char> passes(stacks.size());
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    const StackNode& node = stacks[id_at<StackId>(id)];
    passes[id] = static_cast<char>(passes[index_of(node.parent)] != 0 || frames[index_of(node.frame)]);
  }
  return passes;
}

}  // namespace

void filter_samples(StackSource& source, const SampleFilter& filter) {
  std::vector<StackId> new_ids(source.stacks.size(), StackId::root);
  for (std::size_t id = 1; id < new_ids.size(); ++id) {
    const auto stack = id_at<StackId>(id);
    const bool ends_badly =
        !filter.excluded_leaves.empty() && filter.excluded_leaves[index_of(source.stacks[stack].frame)];
    new_ids[id] =
        ends_badly || (!filter.excluded_stacks.empty() && filter.excluded_stacks[id]) ? StackId::dropped : stack;
  }
  const auto drop_where = [&](const FrameFlags& frames, bool passing) {
    const std::vector<char> passes = passing_through(source.stacks, frames);
    for (std::size_t id = 1; id < new_ids.size(); ++id) {
      if ((passes[id] != 0) == passing) new_ids[id] = StackId::dropped;
    }
  };
  for (const FrameFlags& frames : filter.required) drop_where(frames, false);
  if (!filter.excluded.empty()) drop_where(filter.excluded, true);
  remap_runs(source, new_ids);
}

void focus_on(StackSource& source, const FrameFlags& roots) {
  rewrite_stacks(source, [&](StackTable& stacks, StackId parent, StackId old) {
    const FrameId frame = source.stacks[old].frame;
    return parent == StackId::root && !roots[index_of(frame)] ? parent : stacks.child(parent, frame);
  });
}

}  // namespace t2s
