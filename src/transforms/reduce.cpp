#include "trace2speedscope/transforms/reduce.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

std::size_t WeightRanking::count_at_least(Weight weight) const {
  return static_cast<std::size_t>(
      std::count_if(weights_.begin(), weights_.end(), [weight](Weight other) { return other >= weight; }));
}

std::vector<Weight> WeightRanking::heaviest(std::size_t count) const {
  std::vector<Weight> first(count);
  std::partial_sort_copy(weights_.begin(), weights_.end(), first.begin(), first.end(), std::greater<>());
  return first;
}

WeightRanking::Cut WeightRanking::cut_after(std::size_t count) const {
  if (count >= weights_.size()) return {0, weights_.size()};
  std::vector<Weight> ranked = weights_;
  const auto first_dropped = ranked.begin() + static_cast<std::ptrdiff_t>(count);
  std::nth_element(ranked.begin(), first_dropped, ranked.end(), std::greater<>());
  Cut cut{*first_dropped, 0};
  for (std::size_t equals = count - count_at_least(cut.weight + 1); equals > 0; ++cut.id) {
    if (weights_[cut.id] == cut.weight) --equals;
  }
  return cut;
}

std::vector<bool> WeightRanking::kept_by(Cut cut) const {
  std::vector<bool> kept(weights_.size());
  for (std::size_t id = 0; id < kept.size(); ++id)
    kept[id] = weights_[id] > cut.weight || (weights_[id] == cut.weight && id < cut.id);
  return kept;
}

std::vector<Nanos> starts_of_shown_events(const Events& events) {
  std::vector<Nanos> starts;
  starts.reserve(events.instants.size());
  for (const Instant& instant : events.instants) starts.push_back(instant.time);
  const auto add = [&](const auto& list) {
    for (const auto& event : list) starts.push_back(event.start);
  };
  add(events.requests);
  add(events.collections);
  add(events.pauses);
  add(events.compilations);
  std::sort(starts.begin(), starts.end());
  return starts;
}

void drop_events_from(Events& events, Nanos time) {
  const auto is_late = [time](const auto& event) { return event.start >= time; };
  std::erase_if(events.instants, [time](const Instant& instant) { return instant.time >= time; });
  std::erase_if(events.requests, is_late);
  std::erase_if(events.collections, is_late);
  std::erase_if(events.pauses, is_late);
  std::erase_if(events.compilations, is_late);
}

void keep_lines_of_heaviest(StackSource& source, std::size_t function_count) {
  const std::vector<Weight> self = MetricView(source).leaf_weights();
  std::vector<Weight> by_function(source.frames.function_count());
  for (std::size_t id = 0; id < self.size(); ++id)
    by_function[index_of(source.frames.function_of(id_at<FrameId>(id)))] += self[id];
  const WeightRanking ranking(std::move(by_function));
  const std::vector<bool> kept = ranking.kept_by(ranking.cut_after(function_count));
  map_frames(source, [&](FrameId id, const Frame& frame, std::string& /*buffer*/) {
    return kept[index_of(source.frames.function_of(id))] ? frame : without_line(frame);
  });
}

void coarsen_timeline(StackSource& source, Nanos origin, Nanos slice) {
  for (Track& track : source.tracks) {
    if (!track.timed) continue;
    std::vector<Run> coarse;
    Track part;
    for (auto first = track.runs.begin(); first != track.runs.end();) {
      const Nanos end = first->start - (first->start - origin) % slice + slice;
      const auto last = std::find_if(first, track.runs.end(), [end](const Run& run) { return run.start >= end; });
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
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
}

void shorten_light_stacks(StackSource& source, const std::vector<bool>& kept_stacks,
                          const std::vector<bool>& kept_leaves) {
  std::vector<StackId> heavy_parts(kept_stacks.size(), StackId::root);
  for (std::size_t id = 1; id < heavy_parts.size(); ++id) {
    const auto stack = id_at<StackId>(id);
    heavy_parts[id] = kept_stacks[id] ? stack : heavy_parts[index_of(source.stacks[stack].parent)];
  }
  const FrameId small = source.frames.marker(Marker::small);
  replace_sampled_stacks(source, [&](StackId old) {
    const StackNode leaf = source.stacks[old];
    const StackId heavy = heavy_parts[index_of(old)];
    if (heavy == old) return old;
    if (!kept_leaves[index_of(leaf.frame)]) return source.stacks.child(heavy, small);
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
