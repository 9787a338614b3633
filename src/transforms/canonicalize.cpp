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
#include <span>
#include <tuple>
#include <utility>

namespace t2s {
namespace {

// Returns the new id of each frame.
std::vector<FrameId> sort_frames(StackSource& source, const std::vector<std::uint8_t>& used) {
  std::vector<std::pair<Frame, std::size_t>> order;
  for (std::size_t id = 0; id < used.size(); ++id) {
    if (used[id] != 0) order.emplace_back(source.frames[id_at<FrameId>(id)], id);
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

// A node that may have siblings. Any other is its parent's only child, and lies right after it.
struct Fork {
  std::uint32_t id;
  std::uint32_t parent;
  std::uint32_t size;  // of its subtree
  FrameId frame;
};

// The part of the tree that samples pass through.
struct UsedTree {
  std::vector<std::uint32_t> sizes;  // by stack id: the nodes of its subtree, itself included
  std::vector<Fork> forks;
  std::vector<std::uint8_t> has_frame;  // by frame id
};

UsedTree measure_used_tree(const StackSource& source) {
  UsedTree tree{std::vector<std::uint32_t>(source.stacks.size()), {}, std::vector<std::uint8_t>(source.frames.size())};
  const std::span<std::uint32_t> sizes(tree.sizes);
  const std::span<std::uint8_t> has_frame(tree.has_frame);
  sizes[0] = 1;
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) sizes[index_of(run.stack)] = 1;
  }
  // Until the loop gets to a node, its size leaves out the child that lies right after it. That one's is carried here.
  std::uint32_t next_size = 0;
  for (auto id = static_cast<std::uint32_t>(sizes.size()); id-- > 0;) {
    if (sizes[id] == 0 && next_size == 0) continue;
    if (sizes[id] > 1 && next_size > 0)
      tree.forks.push_back({id + 1, id, next_size, source.stacks[id_at<StackId>(id + 1)].frame});
    next_size += std::max(sizes[id], 1U);
    sizes[id] = next_size;
    if (id == 0) break;
    const StackNode node = source.stacks[id_at<StackId>(id)];
    has_frame[index_of(node.frame)] = 1;
    if (const std::uint32_t parent = index_of(node.parent); parent != id - 1) {
      tree.forks.push_back({id, parent, next_size, node.frame});
      sizes[parent] = std::max(sizes[parent], 1U) + std::exchange(next_size, 0);
    }
  }
  return tree;
}

std::vector<Fork> sorted_by_new_frame(const std::vector<Fork>& forks, const std::vector<FrameId>& frames) {
  std::vector<std::uint32_t> starts(frames.size() + 1);
  for (const Fork& fork : forks) ++starts[index_of(frames[index_of(fork.frame)]) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Fork> sorted(forks.size());
  for (const Fork& fork : forks) sorted[starts[index_of(frames[index_of(fork.frame)])]++] = fork;
  return sorted;
}

// By stack id: how far after its parent it comes in depth-first order, or zero if it is unused.
std::vector<std::uint32_t> distances_from_parents(UsedTree tree, const std::vector<FrameId>& frames) {
  const std::vector<Fork> forks = sorted_by_new_frame(std::exchange(tree.forks, {}), frames);
  // The last child takes the last numbers of its parent's subtree, and so on backwards. What is left of the parent's
  // size when a child has taken its share is that child's distance.
  std::vector<std::uint32_t> fork_distances(forks.size());
  for (std::size_t index = forks.size(); index-- > 0;) {
    std::uint32_t& room = tree.sizes[forks[index].parent];
    room -= forks[index].size;
    fork_distances[index] = room;
  }
  // The sizes have served, and their memory holds the distances.
  std::vector<std::uint32_t> distances = std::move(tree.sizes);
  for (std::uint32_t& distance : distances) distance = std::min(distance, 1U);
  for (std::size_t index = 0; index < forks.size(); ++index) distances[forks[index].id] = fork_distances[index];
  distances[0] = 0;
  return distances;
}

// Each of `ids` is a distance until the loop has passed it, and then a new id.
StackTable renumbered(const StackTable& stacks, std::size_t node_count, std::span<std::uint32_t> ids,
                      std::span<const FrameId> frames) {
  PlainArray<StackNode> sorted(1, stacks[StackId::root]);
  StackNode* const nodes = sorted.room_for(node_count - 1) - 1;
  std::uint32_t previous = 0;
  for (std::size_t id = 1; id < ids.size(); ++id) {
    if (ids[id] == 0) continue;
    const StackNode node = stacks[id_at<StackId>(id)];
    const std::uint32_t parent = index_of(node.parent) == id - 1 ? previous : ids[index_of(node.parent)];
    previous = ids[id] += parent;
    nodes[previous] = {id_at<StackId>(parent), frames[index_of(node.frame)]};
  }
  sorted.end_at(nodes + node_count);
  return StackTable(std::move(sorted));
}

}  // namespace

void canonicalize(StackSource& source) {
  source.stacks.drop_index();
  UsedTree tree = measure_used_tree(source);
  const std::size_t node_count = tree.sizes[0];
  const std::vector<FrameId> frames = sort_frames(source, tree.has_frame);
  std::vector<std::uint32_t> new_ids = distances_from_parents(std::move(tree), frames);
  source.stacks = renumbered(source.stacks, node_count, new_ids, frames);
  for (Track& track : source.tracks) {
    for (Run& run : track.runs) run.stack = id_at<StackId>(new_ids[index_of(run.stack)]);
    track.merge_runs();
  }
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
  sort_tracks(source);
  source.events.sort();
}

}  // namespace t2s
