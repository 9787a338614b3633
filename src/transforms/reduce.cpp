#include "trace2speedscope/transforms/reduce.hpp"

#include <algorithm>

#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

void coarsen_timeline(StackSource& source, Nanos slice) {
  for (Track& track : source.tracks) {
    if (!track.timed) continue;
    std::vector<Run> coarse;
    Track part;
    for (auto first = track.runs.begin(); first != track.runs.end();) {
      const Nanos number = first->start / slice;
      const auto last =
          std::find_if(first, track.runs.end(), [&](const Run& run) { return run.start / slice != number; });
      part.runs.assign(first, last);
      part.sum_per_stack();
      // Laid end to end from the first one's start, the runs can end no later than they did.
      Nanos now = first->start;
      for (Run run : part.runs) {
        if (run.weight == 0) continue;
        run.start = now;
        run.duration = source.is_timeline(track) ? run.weight : 0;
        now = run.end();
        coarse.push_back(run);
      }
      first = last;
    }
    track.runs = std::move(coarse);
    track.merge_runs();
  }
}

void shorten_light_stacks(StackSource& source, Weight least_stack, Weight least_leaf) {
  const std::vector<Weight> self = source.leaf_weights();
  const std::vector<Weight> inclusive = source.inclusive_weights();
  std::vector<StackId> heavy_parts(inclusive.size(), StackId::root);
  for (std::size_t id = 1; id < inclusive.size(); ++id) {
    const auto stack = id_at<StackId>(id);
    heavy_parts[id] = inclusive[id] >= least_stack ? stack : heavy_parts[index_of(source.stacks[stack].parent)];
  }
  const FrameId small = source.frames.marker(markers::small);
  replace_sampled_stacks(source, [&](StackId old) {
    const StackNode leaf = source.stacks[old];
    const StackId heavy = heavy_parts[index_of(old)];
    if (heavy == old) return old;
    if (self[index_of(leaf.frame)] < least_leaf) return source.stacks.child(heavy, small);
    if (heavy == leaf.parent) return old;
    return source.stacks.child(source.stacks.child(heavy, small), leaf.frame);
  });
}

}  // namespace t2s
