#include "evidence.hpp"

#include <algorithm>

#include "activities.hpp"
#include "trace2speedscope/base/checked.hpp"

namespace t2s {

Recording::Recording(const StackSource& whole, const RawEvidence& raw_evidence)
    : source(whole), raw(raw_evidence), own(whole), tracks_(whole.metrics.size()) {
  Nanos first = INT64_MAX;
  Nanos last = 0;
  for (const Track& track : source.tracks) {
    std::vector<const Track*>& of_metric = tracks_[index_of(track.metric)];
    of_metric.resize(source.threads.size());
    of_metric[index_of(track.thread)] = &track;
    if (!track.timed || track.runs.empty()) continue;
    first = std::min(first, track.runs.front().start);
    last = std::max(last, track.runs.back().end());
  }
  for (const Pause& pause : source.events.pauses) {
    first = std::min(first, pause.start);
    last = std::max(last, pause.start + pause.duration);
  }
  start = std::min(first, last);
  span = last > first ? last - first : source.about.span;

  const std::optional<MetricId> wall = metric_for(MetricRole::wall);
  const std::optional<MetricId> cpu = metric_for(MetricRole::cpu);
  time_metric = wall.value_or(cpu.value_or(MetricId{}));
  has_time = wall || cpu;
  is_sampled_wall = wall && !cpu && came_from(InputKind::nettrace);
}

std::optional<MetricId> Recording::metric_for(MetricKind kind) const {
  for (std::size_t id = 0; id < source.metrics.size(); ++id) {
    if (kind_of(source.metrics[id]) == kind) return id_at<MetricId>(id);
  }
  return std::nullopt;
}

std::optional<MetricId> Recording::metric_for(MetricRole role) const {
  for (std::size_t id = 0; id < source.metrics.size(); ++id) {
    if (source.metrics[id].role == role && !tracks_[id].empty()) return id_at<MetricId>(id);
  }
  return std::nullopt;
}

const Track* Recording::track_of(std::optional<MetricId> metric, ThreadId thread) const {
  if (!metric || index_of(*metric) >= tracks_.size() || tracks_[index_of(*metric)].empty()) return nullptr;
  return tracks_[index_of(*metric)][index_of(thread)];
}

std::vector<const Track*> Recording::tracks_of(std::optional<MetricId> metric) const {
  if (!metric || index_of(*metric) >= tracks_.size()) return {};
  std::vector<const Track*> tracks = tracks_[index_of(*metric)];
  std::erase(tracks, nullptr);
  return tracks;
}

std::span<const Run> Recording::runs_from(std::optional<MetricId> metric, ThreadId thread, Nanos time) const {
  const Track* track = track_of(metric, thread);
  if (track == nullptr || !track->timed) return {};
  const auto is_over = [time](const Run& run) { return run.end() <= time; };
  return {std::partition_point(track->runs.begin(), track->runs.end(), is_over), track->runs.end()};
}

Evidence::Evidence(const StackSource& whole, const RawEvidence& raw_evidence) : Recording(whole, raw_evidence) {
  times = sort_by_activity(*this, time_metric, parked);
  if (std::vector<Spent> unused; time_metric != MetricId{}) work_ = sort_by_activity(*this, MetricId{}, unused);
  for (const Spent& spent : times) busy_time += spent.activity == Activity::idle ? 0 : spent.weight;
  // CPU time has no room for the waits that the runtime has measured.
  if (has_time && !metric_for(MetricRole::wall)) {
    for (const Track* track : tracks_of(metric_for(MetricKind::contention)))
      busy_time = add_weights(busy_time, track->weight());
  }
  for (const Request& request : source.events.requests) {
    if (has_time && !request.nested) request_time = add_weights(request_time, request.duration);
  }
}

Weight Evidence::time_in(Activity activity) const {
  Weight time = 0;
  for (const Spent& spent : times) time += spent.activity == activity ? spent.weight : 0;
  return time;
}

// The requests of a process that mostly does other work would make every cause seem large.
double Evidence::share_of(Weight time) const { return std::min(1.0, ratio(time, std::max(busy_time, request_time))); }

bool Evidence::reaches(threshold::Least least, Weight time) const {
  const Weight whole = std::max(busy_time - time_in(Activity::preempted), request_time);
  return has_time && time >= least.time && ratio(time, whole) >= least.share;
}

}  // namespace t2s
