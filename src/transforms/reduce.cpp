#include "trace2speedscope/transforms/reduce.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "trace2speedscope/model/metric_view.hpp"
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
  const std::vector<Weight> self = MetricView(source).leaf_weights();
  const std::vector<Weight> inclusive = MetricView(source).inclusive_weights();
  std::vector<StackId> heavy_parts(inclusive.size(), StackId::root);
  for (std::size_t id = 1; id < inclusive.size(); ++id) {
    const auto stack = id_at<StackId>(id);
    heavy_parts[id] = inclusive[id] >= least_stack ? stack : heavy_parts[index_of(source.stacks[stack].parent)];
  }
  const FrameId small = source.frames.marker(Marker::small);
  replace_sampled_stacks(source, [&](StackId old) {
    const StackNode leaf = source.stacks[old];
    const StackId heavy = heavy_parts[index_of(old)];
    if (heavy == old) return old;
    if (self[index_of(leaf.frame)] < least_leaf) return source.stacks.child(heavy, small);
    if (heavy == leaf.parent) return old;
    return source.stacks.child(source.stacks.child(heavy, small), leaf.frame);
  });
}

void merge_light_threads(StackSource& source, std::size_t kept_threads) {
  if (source.tracks.size() <= kept_threads) return;
  const std::vector<Track> light(source.tracks.begin() + static_cast<std::ptrdiff_t>(kept_threads),
                                 source.tracks.end());
  source.tracks.resize(kept_threads);
  std::set<ProcessId> kept_processes;
  for (const Track& track : source.tracks) kept_processes.insert(source.thread_of(track).process);
  // Where all threads are of one process, that needs no stand-in.
  const auto is_of_first = [&](const Track& track) {
    return source.thread_of(track).process == source.thread_of(light.front()).process;
  };
  if (std::all_of(light.begin(), light.end(), is_of_first))
    kept_processes.insert(source.thread_of(light.front()).process);

  const std::string name(marker_name(Marker::small));
  // The runs of a command stay apart.
  std::vector<ProcessId> small_processes(std::max(1U, source.about.repetitions));
  for (std::uint32_t repetition = 0; repetition < small_processes.size(); ++repetition)
    small_processes[repetition] =
        source.add_process({.pid = {}, .name = name, .command_line = {}, .repetition = repetition});
  std::map<ProcessId, std::size_t> merged_tracks;
  for (const Track& track : light) {
    const ProcessId own = source.thread_of(track).process;
    const std::uint32_t repetition = source.about.repetitions == 0 ? 0 : source.process_of(track).repetition;
    const ProcessId owner = kept_processes.contains(own) ? own : small_processes[repetition];
    const auto [merged, is_new] = merged_tracks.try_emplace(owner, source.tracks.size());
    if (is_new) source.tracks.push_back({source.add_thread({owner, std::nullopt, name}), track.metric, false, {}});
    std::vector<Run>& runs = source.tracks[merged->second].runs;
    runs.insert(runs.end(), track.runs.begin(), track.runs.end());
  }
  for (const auto& [owner, index] : merged_tracks) source.tracks[index].sum_per_stack();
}

}  // namespace t2s
