// What all stack transforms share: each builds a table from old stack id to new, and one routine applies it.
#pragma once

#include <utility>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Runs whose stack maps to `dropped` or to the root go, and so do tracks that are left empty. Runs that became equal
// merge.
void remap_runs(StackSource& source, const std::vector<StackId>& new_ids);

// rewrite(new table, new id of the parent, old id) gives a node's new id.
template <class Rewrite>
void rewrite_stacks(StackSource& source, Rewrite rewrite) {
  source.stacks.drop_index();
  StackTable rewritten;
  std::vector<StackId> new_ids(source.stacks.size(), StackId::root);
  for (std::size_t id = 1; id < new_ids.size(); ++id) {
    const auto node = id_at<StackId>(id);
    new_ids[id] = rewrite(rewritten, new_ids[index_of(source.stacks[node].parent)], node);
  }
  source.stacks = std::move(rewritten);
  remap_runs(source, new_ids);
}

// Gives each stack that has samples the id that replace(old id) returns.
template <class Replace>
void replace_sampled_stacks(StackSource& source, Replace replace) {
  std::vector<StackId> new_ids(source.stacks.size(), StackId::root);
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) {
      if (new_ids[index_of(run.stack)] == StackId::root) new_ids[index_of(run.stack)] = replace(run.stack);
    }
  }
  remap_runs(source, new_ids);
}

// Gives the source another table of frames. `new_ids` is by old frame id, and stacks that become equal merge.
void replace_frames(StackSource& source, FrameTable frames, const std::vector<FrameId>& new_ids);

// By frame id.
using FrameFlags = std::vector<bool>;

// By id: whether any sample passes through it.
std::vector<bool> used_stacks(const StackSource& source);
FrameFlags used_frames(const StackSource& source);

}  // namespace t2s
