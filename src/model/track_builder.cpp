#include "trace2speedscope/model/track_builder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

std::uint64_t hash_of(StackId stack) { return hash_key(0, index_of(stack)); }

}  // namespace

void TrackBuilder::look_up_track(ThreadId thread, MetricId metric) {
  if (index_of(metric) >= metric_totals_.size()) metric_totals_.resize(index_of(metric) + std::size_t{1});
  if (index_of(thread) >= last_tracks_.size()) last_tracks_.resize(index_of(thread) + std::size_t{1});
  const std::uint32_t id = track_ids_.intern({index_of(thread), index_of(metric)});
  if (id == source_.tracks.size()) {
    source_.tracks.push_back({thread, metric, true, {}});
    runs_by_stack_.emplace_back();
  }
  last_tracks_[index_of(thread)] = {metric, id};
}

inline std::uint32_t TrackBuilder::track_for(ThreadId thread, MetricId metric, bool timed, Weight added) {
  if (index_of(thread) >= last_tracks_.size() || last_tracks_[index_of(thread)].metric != metric)
    look_up_track(thread, metric);
  const std::uint32_t id = last_tracks_[index_of(thread)].track;
  metric_totals_[index_of(metric)] = add_weights(metric_totals_[index_of(metric)], added);
  if (!timed) source_.tracks[id].timed = false;
  return id;
}

void TrackBuilder::copy_runs(MetricId from, MetricId to) {
  add_pending_to_totals();
  const std::size_t count = source_.tracks.size();
  for (std::size_t id = 0; id < count; ++id) {
    if (source_.tracks[id].metric != from) continue;
    const Track original = source_.tracks[id];
    std::vector<Run>& runs = source_.tracks[track_for(original.thread, to, original.timed, original.weight())].runs;
    runs.insert(runs.end(), original.runs.begin(), original.runs.end());
  }
}

bool TrackBuilder::keeps_cpu(std::optional<std::uint32_t> cpu) {
  if (cpu) cpus_seen_.numbers.insert(*cpu);
  cpus_seen_.any_sample_without = cpus_seen_.any_sample_without || !cpu;
  return cpu && cpus_.contains(*cpu);
}

void TrackBuilder::add(const Sample& sample, Nanos code_changed) {
  if (!cpus_.empty() && !keeps_cpu(sample.cpu)) return;
  const Metric& metric = source_.metrics[index_of(sample.metric)];
  const Nanos duration = metric.unit == Unit::nanoseconds ? sample.weight : 0;
  // Latency is worked out only for some commands, and the span must be the same for all. A time below zero still
  // counts, since finish() moves all runs past it.
  if (sample.time && (metric.role != MetricRole::latency || *sample.time < 0)) {
    earliest_ = std::min(earliest_, *sample.time);
    latest_ = std::max(latest_, *sample.time + duration);
  }
  const bool timed = sample.time && detail_ != Detail::totals;
  const std::uint32_t track_id = track_for(sample.thread, sample.metric, timed, sample.weight);
  Track& track = source_.tracks[track_id];

  const Run run{sample.time.value_or(0), track.timed ? duration : 0, sample.weight, sample.stack, sample.count};
  if (!track.timed) {
    constexpr std::size_t most_pending = 64;
    runs_by_stack_[track_id].prefetch_slot(hash_of(run.stack));
    pending_.emplace_back() = {run, code_changed, track_id};
    if (pending_.size() == most_pending) add_pending_to_totals();
    return;
  }
  if (detail_ == Detail::runs && !track.runs.empty()) {
    Run& last = track.runs.back();
    const bool continues = last.stack == run.stack && last.duration > 0 && last.end() == run.start;
    if (continues && last.start >= code_changed && last.absorb(run)) return;
  }
  track.runs.emplace_back() = run;
}

void TrackBuilder::add_pending_to_totals() {
  for (const PendingRun& next : pending_) {
    const std::uint32_t index = runs_by_stack_[next.track].guess(hash_of(next.run.stack));
    if (index != HashIndex::missing) prefetch(&source_.tracks[next.track].runs[index].weight);
  }
  for (const PendingRun& next : pending_) {
    std::vector<Run>& runs = source_.tracks[next.track].runs;
    std::uint32_t& index = runs_by_stack_[next.track].find_or_add(
        hash_of(next.run.stack), runs.size(), [&](std::uint32_t other) { return runs[other].stack == next.run.stack; });
    if (index < runs.size() && runs[index].start >= next.code_changed && runs[index].absorb(next.run)) continue;
    index = static_cast<std::uint32_t>(runs.size());
    runs.push_back(next.run);
  }
  pending_.clear();
}

void TrackBuilder::finish(Diagnostics& diagnostics) {
  add_pending_to_totals();
  runs_by_stack_.clear();
  std::uint64_t coincident = 0;
  for (Track& track : source_.tracks) coincident += settle(track);
  if (coincident > 0) {
    diagnostics.warn(formatted("moved {} on by a nanosecond: each shared its instant with another of its thread",
                               format_count(coincident, "sample")));
  }
  source_.events.shift(std::max<Nanos>(0, -earliest_));
  order_used_metrics();
}

// Returns how many samples of zero length stood at the instant of another.
std::uint64_t TrackBuilder::settle(Track& track) const {
  if (!track.timed) {
    for (Run& run : track.runs) run.duration = 0;
    return 0;
  }
  const auto earlier = [](const Run& a, const Run& b) { return a.start < b.start; };
  if (!std::is_sorted(track.runs.begin(), track.runs.end(), earlier)) {
    std::stable_sort(track.runs.begin(), track.runs.end(), earlier);
  }
  const Nanos shift = std::max<Nanos>(0, -earliest_);
  std::uint64_t coincident = 0;
  const Run* previous = nullptr;
  for (Run& run : track.runs) {
    run.start += shift;
    if (previous != nullptr && source_.is_timeline(track)) {
      run.start = std::max(run.start, previous->end());
      if (run.duration == 0 && previous->duration == 0 && run.start == previous->start) {
        ++run.start;
        ++coincident;
      }
    }
    previous = &run;
  }
  return coincident;
}

void TrackBuilder::rank_metric(MetricId metric, int rank) {
  metric_ranks_.resize(source_.metrics.size());
  metric_ranks_[index_of(metric)] = rank;
}

void TrackBuilder::order_used_metrics() {
  metric_ranks_.resize(source_.metrics.size());
  std::set<std::pair<int, MetricId>> used;
  for (const Track& track : source_.tracks) used.emplace(metric_ranks_[index_of(track.metric)], track.metric);
  std::vector<Metric> all = std::exchange(source_.metrics, {});
  std::vector<MetricId> new_ids(all.size());
  for (const auto& [rank, metric] : used) {
    new_ids[index_of(metric)] = id_at<MetricId>(source_.metrics.size());
    source_.metrics.push_back(std::move(all[index_of(metric)]));
  }
  for (Track& track : source_.tracks) track.metric = new_ids[index_of(track.metric)];
}

}  // namespace t2s
