#include "trace2speedscope/transforms/append.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

void raise_decimals(StackSource& source, MetricId metric, int decimals) {
  for (int& own = source.metrics[index_of(metric)].decimals; own < decimals; ++own) {
    for (Track& track : source.tracks) {
      if (track.metric != metric) continue;
      for (Run& run : track.runs) {
        if (run.weight > limits::magnitude / 10) fail_too_heavy();
        run.weight *= 10;
      }
    }
  }
}

// Returns the id in `source` of each metric of `other`.
std::vector<MetricId> match_metrics(StackSource& source, StackSource& other) {
  std::vector<MetricId> ids;
  ids.reserve(other.metrics.size());
  for (std::size_t id = 0; id < other.metrics.size(); ++id) {
    const MetricId ours = ids.emplace_back(source.metric_id(other.metrics[id]));
    raise_decimals(source, ours, other.metrics[id].decimals);
    raise_decimals(other, id_at<MetricId>(id), source.metrics[index_of(ours)].decimals);
  }
  return ids;
}

}  // namespace

void append_source(StackSource& source, StackSource other) {
  const std::vector<MetricId> metrics = match_metrics(source, other);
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
    track.metric = metrics[index_of(track.metric)];
    source.tracks.push_back(std::move(track));
  }
  source.events.append(std::move(other.events), source.threads.size());
  for (Thread& thread : other.threads) {
    thread.process = id_at<ProcessId>(source.processes.size() + index_of(thread.process));
    source.add_thread(std::move(thread));
  }
  for (Process& process : other.processes) source.add_process(std::move(process));
  source.sample_counts = std::max(source.sample_counts, other.sample_counts);
  source.threads_summed = source.threads_summed && other.threads_summed;
  source.view = std::min(source.view, other.view);
  source.about.merge(other.about);
}

void check_total_weights(const StackSource& source) {
  std::vector<Weight> totals(source.metrics.size());
  for (const Track& track : source.tracks) {
    Weight& total = totals[index_of(track.metric)];
    for (const Run& run : track.runs) total = add_weights(total, run.weight);
  }
}

}  // namespace t2s
