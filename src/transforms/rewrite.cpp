#include "trace2speedscope/transforms/rewrite.hpp"

#include "trace2speedscope/base/checked.hpp"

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

}  // namespace t2s
