// Stacks get the numbers that a depth-first walk would give them, with the children of a node in the order of their
// frames. A tree can have millions of nodes, and walking it misses the cache at nearly every one. So the numbers are
// worked out in a few passes over the table from end to end:
//
//   1. Backwards, count the nodes of each subtree.
//   2. Give each node its distance from its parent: 1, plus the sizes of the subtrees of its earlier siblings.
//   3. Forwards, add the parent's new number to that distance.
//
//   old id  stack        subtree  distance  new id
//   1       main         4        1         1
//   2       main;sort    1        3         4       it follows read, whose subtree has 2 nodes
//   3       main;read    2        1         2
//   4       main;read;f  1        1         3
#include "trace2speedscope/transforms/canonicalize.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace t2s {
namespace {

// Returns the new id of each frame.
std::vector<FrameId> sort_frames(StackSource& source, const std::vector<bool>& used) {
  std::vector<std::pair<Frame, std::size_t>> order;
  for (std::size_t id = 0; id < used.size(); ++id) {
    if (used[id]) order.emplace_back(source.frames[id_at<FrameId>(id)], id);
  }
  const auto key = [](const Frame& frame) {
    return std::tie(frame.name, frame.module, frame.signature, frame.file, frame.first_line, frame.column, frame.kind,
                    frame.marker, frame.line_file, frame.line, frame.inlined);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](const auto& a, const auto& b) { return key(a.first) < key(b.first); });
  FrameTable sorted;
  std::vector<FrameId> new_ids(used.size(), FrameId::invalid);
  for (const auto& [frame, id] : order) new_ids[id] = sorted.intern(frame);
  source.frames = std::move(sorted);
  return new_ids;
}

// The viewer opens the first track, and in the readable view that is the one that did most work.
Weight work_of(const StackSource& source, const Track& track) {
  Weight work = 0;
  if (source.view == View::raw) return work;
  for (const Run& run : track.runs)
    work += is_wait(source.frames.marker_of(source.stacks[run.stack].frame)) ? 0 : run.weight;
  return work;
}

void sort_tracks(StackSource& source) {
  using Id = std::optional<std::int64_t>;
  std::vector<std::tuple<Weight, Weight, Id, Id, std::size_t>> order;
  for (const Track& track : source.tracks) {
    order.emplace_back(-work_of(source, track), -track.weight(), source.process_of(track).pid,
                       source.thread_of(track).tid, order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<Track> unsorted = std::exchange(source.tracks, {});
  for (const auto& entry : order) source.tracks.push_back(std::move(unsorted[std::get<4>(entry)]));
}

// By stack id: the nodes of its subtree that samples pass through, itself included.
std::vector<std::uint32_t> used_subtree_sizes(const StackSource& source) {
  std::vector<std::uint32_t> sizes(source.stacks.size());
  sizes[0] = 1;
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) sizes[index_of(run.stack)] = 1;
  }
  for (std::size_t id = sizes.size() - 1; id > 0; --id) {
    if (sizes[id] == 0) continue;
    std::uint32_t& above = sizes[index_of(source.stacks[id_at<StackId>(id)].parent)];
    above = std::max(above, 1U) + sizes[id];
  }
  return sizes;
}

// A node that has siblings. Any other comes right after its parent.
struct Fork {
  std::uint32_t id;
  std::uint32_t parent;
  std::uint32_t size;  // of its subtree
};

// In the order of their new frames.
std::vector<Fork> sorted_forks(const StackTable& stacks, const std::vector<std::uint32_t>& sizes,
                               const std::vector<FrameId>& frames) {
  const auto for_each_fork = [&](auto visit) {
    for (std::uint32_t id = 1; id < sizes.size(); ++id) {
      const StackNode node = stacks[id_at<StackId>(id)];
      const Fork fork{id, index_of(node.parent), sizes[id]};
      if (fork.size > 0 && fork.size + 1 < sizes[fork.parent]) visit(fork, index_of(frames[index_of(node.frame)]));
    }
  };
  std::vector<std::uint32_t> starts(frames.size() + 1);
  for_each_fork([&](const Fork&, std::uint32_t frame) { ++starts[frame + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Fork> forks(starts.back());
  for_each_fork([&](const Fork& fork, std::uint32_t frame) { forks[starts[frame]++] = fork; });
  return forks;
}

// By stack id: how far after its parent it comes in depth-first order, or zero if it is unused.
std::vector<std::uint32_t> distances_from_parents(const StackTable& stacks, std::vector<std::uint32_t> sizes,
                                                  const std::vector<FrameId>& frames) {
  const std::vector<Fork> forks = sorted_forks(stacks, sizes, frames);
  // The last child takes the last numbers of its parent's subtree, and so on backwards. What is left of the parent's
  // size when a child has taken its share is that child's distance.
  std::vector<std::uint32_t> fork_distances(forks.size());
  for (std::size_t index = forks.size(); index-- > 0;) {
    std::uint32_t& room = sizes[forks[index].parent];
    room -= forks[index].size;
    fork_distances[index] = room;
  }
  // The sizes have served, and their memory holds the distances.
  std::vector<std::uint32_t> distances = std::move(sizes);
  for (std::uint32_t& distance : distances) distance = std::min(distance, 1U);
  for (std::size_t index = 0; index < forks.size(); ++index) distances[forks[index].id] = fork_distances[index];
  distances[0] = 0;
  return distances;
}

}  // namespace

void canonicalize(StackSource& source) {
  source.stacks.drop_index();
  std::vector<std::uint32_t> sizes = used_subtree_sizes(source);
  const std::size_t node_count = sizes[0];
  std::vector<bool> used(source.frames.size());
  for (std::size_t id = 1; id < sizes.size(); ++id) {
    const std::uint32_t frame = index_of(source.stacks[id_at<StackId>(id)].frame);
    if (!used[frame] && sizes[id] > 0) used[frame] = true;
  }
  const std::vector<FrameId> frames = sort_frames(source, used);

  // Each entry is a distance until the loop has passed it, and then a new id.
  std::vector<std::uint32_t> new_ids = distances_from_parents(source.stacks, std::move(sizes), frames);
  PlainArray<StackNode> sorted(node_count, source.stacks[StackId::root]);
  for (std::size_t id = 1; id < new_ids.size(); ++id) {
    if (new_ids[id] == 0) continue;
    const StackNode node = source.stacks[id_at<StackId>(id)];
    const std::uint32_t parent = new_ids[index_of(node.parent)];
    new_ids[id] += parent;
    sorted[new_ids[id]] = {id_at<StackId>(parent), frames[index_of(node.frame)]};
  }
  source.stacks = StackTable(std::move(sorted));
  for (Track& track : source.tracks) {
    for (Run& run : track.runs) run.stack = id_at<StackId>(new_ids[index_of(run.stack)]);
    track.merge_runs();
  }
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
  sort_tracks(source);
  source.events.sort();
}

}  // namespace t2s
