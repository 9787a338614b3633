#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

void remap_runs(StackSource& source, const std::vector<StackId>& new_ids) {
  for (Track& track : source.tracks) {
    for (Run& run : track.runs) run.stack = new_ids[index_of(run.stack)];
    std::erase_if(track.runs,
                  [](const Run& run) { return run.stack == StackId::dropped || run.stack == StackId::root; });
    track.merge_runs();
  }
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
}

std::vector<bool> used_stacks(const StackSource& source) {
  std::vector<bool> used(source.stacks.size());
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) used[index_of(run.stack)] = true;
  }
  for (std::size_t id = used.size() - 1; id > 0; --id) {
    if (used[id]) used[index_of(source.stacks[id_at<StackId>(id)].parent)] = true;
  }
  return used;
}

FrameFlags used_frames(const StackSource& source) {
  const std::vector<bool> stacks_used = used_stacks(source);
  std::vector<bool> used(source.frames.size());
  for (std::size_t id = 1; id < stacks_used.size(); ++id) {
    if (stacks_used[id]) used[index_of(source.stacks[id_at<StackId>(id)].frame)] = true;
  }
  return used;
}

void replace_frames(StackSource& source, FrameTable frames, const std::vector<FrameId>& new_ids) {
  source.frames = std::move(frames);
  bool keeps_ids = true;
  for (std::size_t id = 0; id < new_ids.size(); ++id) keeps_ids = keeps_ids && index_of(new_ids[id]) == id;
  // Most merges of frames leave all stacks distinct, and then the tree need not be built again.
  if (keeps_ids || (source.frames.size() <= new_ids.size() && source.stacks.relabel(new_ids))) return;
  source.stacks.drop_index();
  StackTable merged;
  merged.reserve(source.stacks.size());
  std::vector<StackId> new_stacks(source.stacks.size(), StackId::root);
  const auto translate = [&](StackId old) {
    const StackNode node = source.stacks[old];
    return merged.child(new_stacks[index_of(node.parent)], new_ids[index_of(node.frame)]);
  };
  merged.add_translated({source.stacks, new_ids, new_stacks, translate}, 1, new_stacks.size());
  source.stacks = std::move(merged);
  remap_runs(source, new_stacks);
}

}  // namespace t2s
