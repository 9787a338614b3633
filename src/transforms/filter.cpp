#include "trace2speedscope/transforms/filter.hpp"

namespace t2s {

StackFlags stacks_passing_through(const StackTable& stacks, const FrameFlags& frames) {
  StackFlags passes(stacks.size());
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    const StackNode& node = stacks[id_at<StackId>(id)];
    if (passes[index_of(node.parent)] || frames[index_of(node.frame)]) passes[id] = true;
  }
  return passes;
}

StackFlags stacks_ending_in(const StackTable& stacks, const FrameFlags& frames) {
  StackFlags ends(stacks.size());
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    if (frames[index_of(stacks[id_at<StackId>(id)].frame)]) ends[id] = true;
  }
  return ends;
}

void drop_samples(StackSource& source, const StackFlags& dropped) {
  for (Track& track : source.tracks)
    std::erase_if(track.runs, [&](const Run& run) { return dropped[index_of(run.stack)]; });
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
}

void focus_on(StackSource& source, const FrameFlags& roots) {
  rewrite_stacks(source, [&](StackTable& stacks, StackId parent, StackId old) {
    const FrameId frame = source.stacks[old].frame;
    return parent == StackId::root && !roots[index_of(frame)] ? parent : stacks.child(parent, frame);
  });
}

}  // namespace t2s
