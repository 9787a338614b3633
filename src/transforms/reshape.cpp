#include "trace2speedscope/transforms/reshape.hpp"

#include <algorithm>

#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// A stack with no frame twice, which can be cut back and later restored in constant time.
class LoopFreePath {
 public:
  explicit LoopFreePath(std::size_t frame_count) : depths_(frame_count), entries_(frame_count + 1) {}

  StackId enter(StackTable& stacks, FrameId frame) {
    std::uint32_t& depth = depths_[index_of(frame)];
    const bool repeats = depth < length_ && entries_[depth].frame == frame;
    history_.push_back({length_, frame, depth, entries_[length_]});
    if (!repeats) {
      depth = length_;
      entries_[depth] = {frame, stacks.child(length_ == 0 ? StackId::root : entries_[length_ - 1].stack, frame)};
    }
    length_ = depth + 1;
    return entries_[depth].stack;
  }

  void leave() {
    const Undo& undo = history_.back();
    length_ = undo.length;
    depths_[index_of(undo.frame)] = undo.depth;
    entries_[length_] = undo.overwritten;
    history_.pop_back();
  }

 private:
  struct Entry {
    FrameId frame = FrameId::invalid;
    StackId stack = StackId::root;
  };
  struct Undo {
    std::uint32_t length;
    FrameId frame;
    std::uint32_t depth;
    Entry overwritten;
  };

  // By frame id: where in the path it last stood, which is out of date unless the entry there is that frame.
  std::vector<std::uint32_t> depths_;
  std::vector<Entry> entries_;
  std::uint32_t length_ = 0;
  std::vector<Undo> history_;
};

}  // namespace

void collapse_recursion(StackSource& source) {
  StackTable collapsed;
  std::vector<StackId> new_ids(source.stacks.size(), StackId::root);
  LoopFreePath path(source.frames.size());
  StackChildren(source.stacks)
      .walk(
          [&](StackId id) {
            new_ids[index_of(id)] = path.enter(collapsed, source.stacks[id].frame);
            return true;
          },
          [&](StackId) { path.leave(); });
  source.stacks = std::move(collapsed);
  remap_runs(source, new_ids);
}

void invert_stacks(StackSource& source) {
  StackTable inverted;
  replace_sampled_stacks(source, [&](StackId old) {
    StackId stack = StackId::root;
    for (; old != StackId::root; old = source.stacks[old].parent)
      stack = inverted.child(stack, source.stacks[old].frame);
    return stack;
  });
  source.stacks = std::move(inverted);
}

void fold_light_subtrees(StackSource& source, Weight least) {
  const std::vector<Weight> inclusive = MetricView(source).inclusive_weights();
  const FrameId small = source.frames.marker(Marker::small);
  rewrite_stacks(source, [&](StackTable& stacks, StackId parent, StackId old) {
    if (inclusive[index_of(old)] >= least) return stacks.child(parent, source.stacks[old].frame);
    return parent == StackId::root ? stacks.child(parent, small) : parent;
  });
}

std::uint64_t limit_depth(StackSource& source, std::uint32_t most_frames) {
  if (source.stacks.size() <= most_frames) return 0;
  const std::vector<std::uint32_t> depths = source.stacks.depths();
  std::uint64_t samples = 0;
  for (const Track& track : source.tracks) {
    // The rest of a sample that began before a window has a count of zero, and is too deep all the same.
    for (const Run& run : track.runs)
      samples += depths[index_of(run.stack)] > most_frames ? std::max(run.samples, 1U) : 0;
  }
  if (samples == 0) return 0;

  const std::uint32_t inner_frames = std::min<std::uint32_t>(100, most_frames / 2);
  const std::uint32_t outer_frames = most_frames - inner_frames - 1;
  std::vector<StackId> outer_parts(depths.size(), StackId::root);
  for (std::size_t id = 1; id < depths.size(); ++id) {
    const auto stack = id_at<StackId>(id);
    outer_parts[id] = depths[id] <= outer_frames ? stack : outer_parts[index_of(source.stacks[stack].parent)];
  }
  std::vector<FrameId> inner(inner_frames + 1, source.frames.marker(Marker::too_deep));
  replace_sampled_stacks(source, [&](StackId old) {
    if (depths[index_of(old)] <= most_frames) return old;
    StackId node = old;
    for (std::size_t index = inner_frames; index > 0; --index, node = source.stacks[node].parent) {
      inner[index] = source.stacks[node].frame;
    }
    return source.stacks.extend(outer_parts[index_of(old)], inner);
  });
  return samples;
}

void count_samples(StackSource& source) {
  source.metrics.front() = sample_count();
  for (Track& track : source.tracks) {
    if (track.metric != MetricId{}) continue;
    for (Run& run : track.runs) run = {run.start, 0, run.samples, run.stack, run.samples};
  }
}

}  // namespace t2s
