#include "recording.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::jfr {
namespace {

Metrics add_metrics(StackSource& source) {
  const auto on_request = [&](const char* name, Unit unit) {
    return source.metric_id({.name = name, .unit = unit, .only_on_request = true});
  };
  return {.cpu_time = source.metric_id(cpu_time()),
          .execution = on_request("execution", Unit::nanoseconds),
          .samples = source.metric_id(sample_count()),
          .wall = source.metric_id(wall_time()),
          .tlab_allocations = on_request("alloc", Unit::bytes),
          .sampled_allocations = on_request("alloc-sampled", Unit::bytes),
          .malloc = on_request("malloc", Unit::bytes),
          .contention = on_request("contention", Unit::nanoseconds),
          .park = on_request("park", Unit::nanoseconds),
          .exceptions = on_request("exceptions", Unit::count),
          .native = on_request("native-samples", Unit::count),
          .sleeping = on_request("sleeping", Unit::nanoseconds)};
}

GcReason reason_for(std::string_view cause) {
  if (cause == "System.gc()") return GcReason::induced;
  if (contains(cause, "Humongous")) return GcReason::large_allocation;
  const bool is_allocation = contains(cause, "Allocation") || contains(cause, "Evacuation") || cause == "Ergonomics";
  return is_allocation ? GcReason::small_allocation : GcReason::other;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

Recording::Recording(ReadContext& read_context)
    : context(read_context),
      metrics(add_metrics(context.source)),
      process_(context.source.add_process({{}, "java", {}})) {
  context.source.about.recorder = "JDK Flight Recorder";
  context.advice_if_empty =
      "The JDK takes them only while Java code runs: record a busy program, with settings=profile";
}

Nanos Recording::start_chunk(std::uint64_t nanos_since_1970) {
  constexpr Nanos farthest = limits::magnitude / 8;
  if (!origin_) {
    origin_ = nanos_since_1970;
    context.source.about.date = format_date(nanos_since_1970 / 1'000'000'000);
  }
  const Nanos time = std::clamp(static_cast<Nanos>(nanos_since_1970 - *origin_), -farthest, farthest);
  start_ = std::min(start_, time);
  return time;
}

void Recording::note_settings(const Settings& settings) {
  constexpr std::size_t longest_word = 40;
  StackSource& source = context.source;
  if (settings.is_async_profiler()) {
    source.about.recorder = formatted("async-profiler {}", clip_back(settings.profiler_version, longest_word));
    if (!settings.cpu_interval() && !settings.samples_only_wall())
      source.metrics[index_of(metrics.samples)].event = clip_back(settings.event, longest_word);
  }
  if (const std::optional<Nanos> period = settings.period_at(INT64_MAX)) last_period_ = period;
  samples_time_ = samples_time_ || settings.samples_time;
  samples_only_wall_ = samples_only_wall_ || settings.samples_only_wall();
  if (settings.records_collections) source.events.set_recorded(EventKind::gc);
  if (settings.records_locks) source.events.set_recorded(EventKind::locks);
  if (settings.records_exceptions && !settings.throttles_exceptions) source.events.set_recorded(EventKind::exceptions);
}

void Recording::note_jvm(std::uint64_t pid, std::string_view version) {
  constexpr std::size_t longest_version = 40;
  // The JDK writes "OpenJDK 64-Bit Server VM (17.0.2+8) for ...", and async-profiler only the number.
  if (contains(version, "(")) take_until(version, '(');
  version = take_until(version, ')');
  StackSource& source = context.source;
  if (!version.empty()) source.about.runtime = formatted("Java {}", clip_back(version, longest_version));
  if (pid == 0 || pid > UINT32_MAX) return;
  process_ = processes_.find_or_make({pid, 0}, [&] {
    return source.processes[index_of(process_)].pid ? source.add_process({{}, "java", {}}) : process_;
  });
  source.processes[index_of(process_)].pid = static_cast<std::int64_t>(pid);
}

// A virtual thread has no id of the system's, so it goes by Java's.
ThreadId Recording::thread(const JavaThread& java) {
  const std::uint64_t id = java.is_virtual ? java.java_id : java.os_id;
  return threads_.find_or_make({index_of(process_), thread_ids_.intern({id, java.java_id})}, [&] {
    Thread added{process_, {}, java.name.empty() && java.is_virtual ? "virtual thread" : java.name};
    if (id != 0 && id <= INT64_MAX) added.tid = static_cast<std::int64_t>(id);
    return context.source.add_thread(std::move(added));
  });
}

void Recording::add(const Sample& sample) {
  total_ = add_weights(total_, sample.weight);
  context.tracks.add(sample);
}

StackId Recording::with_marker(StackId stack, Marker marker) {
  const FrameId frame = markers_.find_or_make({static_cast<std::uint64_t>(marker), 0},
                                              [&] { return context.source.frames.marker(marker); });
  return context.source.stacks.child(stack, frame);
}

void Recording::add_wait(ThreadId thread, Nanos start, Nanos length, StackId stack, Marker reason) {
  const Nanos from = std::max(start, start_);
  if (start + length <= from) return;
  total_ = add_weights(total_, length);
  waits_.push_back({thread, metrics.wall, from, start + length - from, with_marker(stack, reason)});
  if (reason == Marker::gc) calls_to_collect_.push_back({thread, start, length});
}

// Young collections are generation 0, those that mark the old objects while the program runs are 1, and those of the
// whole heap are 2.
void Recording::add_collection(Collection collection, std::string_view collector, std::string_view cause,
                               Nanos paused) {
  const bool is_young = is_among(collector, {"G1New", "DefNew", "ParNew", "ParallelScavenge", "ZGC Minor"});
  const bool marks_old = is_among(collector, {"G1Old", "ConcurrentMarkSweep"});
  if (!is_young) collection.generation = marks_old ? 1 : 2;
  collection.background = marks_old || collector.starts_with('Z') || collector.starts_with("Shenandoah");
  collection.reason = reason_for(cause);
  context.source.events.collections.push_back(collection);
  if (paused > 0) summed_pauses_.push_back({collection.thread, collection.start, paused, collection.number});
}

void Recording::finish_collections() {
  Events& events = context.source.events;
  if (!events.collections.empty()) events.set_recorded(EventKind::gc);
  if (events.pauses.empty()) events.pauses = std::move(summed_pauses_);
  // The JVM collects on a thread of its own. The report wants the thread that asked for it.
  const auto earlier = [](const Pause& a, const Pause& b) { return a.start < b.start; };
  std::stable_sort(calls_to_collect_.begin(), calls_to_collect_.end(), earlier);
  for (Collection& collection : events.collections) {
    const auto later =
        std::upper_bound(calls_to_collect_.begin(), calls_to_collect_.end(), Pause{.start = collection.start}, earlier);
    if (collection.reason != GcReason::induced || later == calls_to_collect_.begin()) continue;
    if (const Pause& call = *std::prev(later); collection.start <= call.start + call.duration)
      collection.thread = call.thread;
  }
}

bool Recording::has_samples(MetricId metric) const {
  const std::vector<Track>& tracks = context.source.tracks;
  return std::any_of(tracks.begin(), tracks.end(), [metric](const Track& track) { return track.metric == metric; });
}

MetricId Recording::give_plain_name(MetricId better, MetricId other) {
  if (has_samples(better)) return better;
  std::swap(context.source.metrics[index_of(better)], context.source.metrics[index_of(other)]);
  return other;
}

void Recording::finish() {
  finish_collections();
  const MetricId cpu = give_plain_name(metrics.cpu_time, metrics.execution);
  give_plain_name(metrics.tlab_allocations, metrics.sampled_allocations);
  // Samples of unknown length cannot be added to waits.
  if (!waits_.empty() && !has_samples(metrics.wall) && !has_samples(metrics.samples) &&
      (samples_time_ || has_samples(cpu))) {
    context.tracks.copy_runs(cpu, metrics.wall);
    for (const Sample& wait : waits_) context.tracks.add(wait);
  }
  context.tracks.rank_metric(cpu, -1);
  if (samples_only_wall_) context.tracks.rank_metric(metrics.wall, -2);
  // Someone who records only allocations or only locks wants to see those.
  if (samples_time_ || has_samples(cpu) || has_samples(metrics.wall) || has_samples(metrics.samples)) return;
  for (Metric& metric : context.source.metrics) metric.only_on_request = false;
}

}  // namespace t2s::jfr
