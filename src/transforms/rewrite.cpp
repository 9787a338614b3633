#include "trace2speedscope/transforms/rewrite.hpp"

#include <algorithm>
#include <tuple>

#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

void raise_decimals(StackSource& source, int decimals) {
  for (int& own = source.metrics.front().decimals; own < decimals; ++own) {
    Weight tenfold = 0;
    for (int times = 0; times < 10; ++times) tenfold = add_weights(tenfold, source.total_weight());
    for (Track& track : source.tracks) {
      for (Run& run : track.runs) run.weight *= 10;
    }
  }
}

// Returns the new id of each frame.
std::vector<FrameId> sort_frames(StackSource& source, const std::vector<bool>& used) {
  std::vector<std::pair<Frame, std::size_t>> order;
  for (std::size_t id = 0; id < used.size(); ++id) {
    if (used[id]) order.emplace_back(source.frames[id_at<FrameId>(id)], id);
  }
  const auto key = [](const Frame& frame) { return std::tie(frame.name, frame.module, frame.signature, frame.kind); };
  std::sort(order.begin(), order.end(), [&](const auto& a, const auto& b) { return key(a.first) < key(b.first); });
  FrameTable sorted;
  std::vector<FrameId> new_ids(used.size(), FrameId::invalid);
  for (const auto& [frame, id] : order) new_ids[id] = sorted.intern(frame);
  source.frames = std::move(sorted);
  return new_ids;
}

void sort_tracks(StackSource& source) {
  using Id = std::optional<std::int64_t>;
  std::vector<std::tuple<Weight, Id, Id, std::size_t>> order;
  for (const Track& track : source.tracks) {
    order.emplace_back(-track.weight(), source.process_of(track).pid, source.thread_of(track).tid, order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<Track> unsorted = std::exchange(source.tracks, {});
  for (const auto& entry : order) source.tracks.push_back(std::move(unsorted[std::get<3>(entry)]));
}

}  // namespace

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

std::vector<bool> used_frames(const StackSource& source, const std::vector<bool>& stacks_used) {
  std::vector<bool> used(source.frames.size());
  for (std::size_t id = 1; id < stacks_used.size(); ++id) {
    if (stacks_used[id]) used[index_of(source.stacks[id_at<StackId>(id)].frame)] = true;
  }
  return used;
}

void append_source(StackSource& source, StackSource other) {
  raise_decimals(source, other.metrics.front().decimals);
  raise_decimals(other, source.metrics.front().decimals);
  add_weights(source.total_weight(), other.total_weight());

  std::vector<FrameId> frames(other.frames.size());
  for (std::size_t id = 0; id < frames.size(); ++id)
    frames[id] = source.frames.intern(other.frames[id_at<FrameId>(id)]);
  std::vector<StackId> stacks(other.stacks.size(), StackId::root);
  for (std::size_t id = 1; id < stacks.size(); ++id) {
    const StackNode& node = other.stacks[id_at<StackId>(id)];
    stacks[id] = source.stacks.child(stacks[index_of(node.parent)], frames[index_of(node.frame)]);
  }
  remap_runs(other, stacks);

  for (Track& track : other.tracks) {
    track.thread = id_at<ThreadId>(source.threads.size() + index_of(track.thread));
    source.tracks.push_back(std::move(track));
  }
  for (Thread& thread : other.threads) {
    thread.process = id_at<ProcessId>(source.processes.size() + index_of(thread.process));
    source.add_thread(std::move(thread));
  }
  for (Process& process : other.processes) source.add_process(std::move(process));
  source.counts_samples = source.counts_samples && other.counts_samples;
}

void canonicalize(StackSource& source) {
  const std::vector<bool> used = used_stacks(source);
  const std::vector<FrameId> frames = sort_frames(source, used_frames(source, used));
  StackTable sorted;
  sorted.reserve(static_cast<std::size_t>(std::count(used.begin(), used.end(), true)));
  std::vector<StackId> new_ids(used.size(), StackId::root);
  StackChildren(source.stacks, frames)
      .walk(
          [&](StackId id) {
            if (!used[index_of(id)]) return false;
            const StackNode& node = source.stacks[id];
            new_ids[index_of(id)] = sorted.child(new_ids[index_of(node.parent)], frames[index_of(node.frame)]);
            return true;
          },
          [](StackId) {});
  source.stacks = std::move(sorted);
  remap_runs(source, new_ids);
  sort_tracks(source);
}

}  // namespace t2s
