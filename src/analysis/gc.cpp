// Garbage collection: how long it held the application up, why it ran, and who made it.
#include <algorithm>
#include <map>

#include "blame.hpp"
#include "findings.hpp"
#include "intervals.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

using CollectionKey = std::pair<ProcessId, std::uint32_t>;

ProcessId process_of(const Evidence& evidence, ThreadId thread) {
  return evidence.source.threads[index_of(thread)].process;
}

// A background collection has several pauses, which count together.
std::map<CollectionKey, Nanos> pauses_by_collection(const Evidence& evidence) {
  std::map<CollectionKey, Nanos> pauses;
  for (const Pause& pause : evidence.source.events.pauses)
    pauses[{process_of(evidence, pause.thread), pause.collection}] += pause.duration;
  return pauses;
}

GcSummary summarize_collections(const Events& events) {
  GcSummary summary{.count = events.collections.size()};
  for (const Collection& collection : events.collections)
    ++summary.by_generation[std::min<std::size_t>(collection.generation, 2)];
  for (const Pause& pause : events.pauses) {
    summary.pause = add_weights(summary.pause, pause.duration);
    summary.longest_pause = std::max(summary.longest_pause, pause.duration);
  }
  return summary;
}

// A pause stops every thread and every request of its process, though CPU samples show only the one that collects.
double share_of_pauses(const Evidence& evidence) {
  const StackSource& source = evidence.source;
  std::map<ProcessId, Intervals::List> lists;
  for (const Pause& pause : source.events.pauses)
    lists[process_of(evidence, pause.thread)].emplace_back(pause.start, pause.start + pause.duration);
  std::map<ProcessId, Intervals> pauses;
  for (auto& [process, list] : lists) pauses.emplace(process, std::move(list));

  Nanos in_requests = 0;
  for (const Request& request : source.events.requests) {
    const auto found = pauses.find(process_of(evidence, request.thread));
    if (!request.nested && found != pauses.end())
      in_requests += found->second.overlap(request.start, request.start + request.duration);
  }
  std::map<ProcessId, Weight> busy;
  for (const Spent& spent : evidence.times)
    busy[process_of(evidence, spent.thread)] += spent.activity == Activity::idle ? 0 : spent.weight;
  double by_clock = 0;
  for (const auto& [process, intervals] : pauses) {
    const double paused = ratio(intervals.length(), evidence.span);
    by_clock = evidence.has_time ? by_clock + paused * evidence.share_of(busy[process]) : std::max(by_clock, paused);
  }
  if (!evidence.has_time) return by_clock;
  // This sampler sees each thread that a pause holds up, and its samples follow the filters as the events do not.
  if (evidence.is_sampled_wall) by_clock = 0;
  return std::max(by_clock, evidence.share_of(std::max(in_requests, evidence.time_in(Activity::gc))));
}

std::string describe_generations(const GcSummary& summary) {
  const std::uint64_t full = summary.by_generation[2];
  if (full == summary.count) return format_count(full, "full collection");
  return formatted("{} ({} of them full)", format_count(summary.count, "collection"),
                   full == 0 ? "none" : format_count(full));
}

std::string_view cause_in_words(const Evidence& evidence, GcReason reason) {
  switch (reason) {
    case GcReason::small_allocation: return "allocations";
    case GcReason::large_allocation: return "large allocations";
    case GcReason::induced: return evidence.came_from(InputKind::jfr) ? "calls to System.gc" : "calls to GC.Collect";
    case GcReason::low_memory: return "a lack of memory";
    case GcReason::other: break;
  }
  return "the runtime itself";
}

// The reason that cost most, and how many collections it had.
std::pair<GcReason, std::uint64_t> chief_reason(const Evidence& evidence) {
  std::map<CollectionKey, Nanos> pauses = pauses_by_collection(evidence);
  std::map<GcReason, std::pair<Nanos, std::uint64_t>> reasons;
  for (const Collection& collection : evidence.source.events.collections) {
    reasons[collection.reason].first += pauses[{process_of(evidence, collection.thread), collection.number}];
    ++reasons[collection.reason].second;
  }
  const auto chief = std::max_element(reasons.begin(), reasons.end(),
                                      [](const auto& a, const auto& b) { return a.second < b.second; });
  return {chief->first, chief->second.second};
}

// Where the threads that set the collections off were at the time.
Blame blame_triggers(const Evidence& evidence, GcReason reason) {
  Blame triggers(evidence);
  for (const Collection& collection : evidence.source.events.collections) {
    const std::span<const Run> runs = evidence.runs_from(evidence.time_metric, collection.thread, collection.start);
    if (collection.reason == reason && !runs.empty() && runs.front().start < collection.start + collection.duration)
      triggers.add(runs.front().stack, 1);
  }
  return triggers;
}

void add_gc_culprits(const Evidence& evidence, GcReason reason, Finding& finding) {
  const std::optional<MetricId> allocations = evidence.metric_for(MetricKind::allocated);
  Blame bytes(evidence);
  // Java's events do not say which allocations were large.
  const bool is_java = evidence.came_from(InputKind::jfr);
  const bool only_large = reason == GcReason::large_allocation && !is_java;
  if (allocations && reason != GcReason::induced)
    bytes.add_metric(only_large ? evidence.raw.copy_of(*allocations, RunTrait::large_allocation) : allocations);
  if (bytes.total() > 0) {
    finding.text += formatted(" Of {} allocated{}: {}.", format_size(static_cast<std::uint64_t>(bytes.total())),
                              only_large ? " that way" : "", bytes.describe());
    finding.frames = bytes.own_names();
    finding.top_options = "--metric alloc --preset my-functions";
    return;
  }
  const Blame triggers = blame_triggers(evidence, reason);
  finding.frames = triggers.own_names();
  if (!finding.frames.empty()) finding.text += formatted(" They began {}.", triggers.describe());
  if (allocations || reason == GcReason::induced) return;
  finding.text += is_java ? " A recording with settings=profile shows who allocates."
                          : " `record --events alloc` shows who allocates.";
}

// Without the runtime's events there are only the samples that found the collector at work.
void report_sampled_gc(const Evidence& evidence, Report& report) {
  const Blame collector(evidence, evidence.times, Activity::gc);
  const double share = evidence.share_of(collector.total());
  if (evidence.has_time ? !evidence.reaches(threshold::gc, collector.total()) : share < threshold::gc.share) return;
  const Metric& metric = evidence.source.metrics[index_of(evidence.time_metric)];
  const Culprit chief = collector.chief().front();
  Finding finding{Finding::Kind::gc,
                  formatted("Garbage collection took {} of {}.", metric.format(collector.total()),
                            metric.format_with_name(evidence.busy_time)),
                  share, collector.own_names(),
                  evidence.own.leaf_marker(chief.stack) == Marker::gc
                      ? R"(--callers '\[GC\]')"
                      : formatted("--sort total --include {}", quoted_pattern(evidence, chief.frame))};
  if (evidence.metric_for(MetricKind::allocated)) {
    add_gc_culprits(evidence, GcReason::small_allocation, finding);
  } else {
    if (chief.is_own) finding.text += formatted(" It interrupted the application: {}.", collector.describe());
    finding.text += " A profile of allocations shows who makes the garbage.";
  }
  report.findings.push_back(std::move(finding));
}

}  // namespace

void report_gc(const Evidence& evidence, Report& report) {
  const Events& events = evidence.source.events;
  if (!events.recorded(EventKind::gc)) return report_sampled_gc(evidence, report);
  const GcSummary& summary = report.gc.emplace(summarize_collections(events));
  const double share = share_of_pauses(evidence);
  if (summary.count == 0 || summary.pause < threshold::gc.time || share < threshold::gc.share) return;

  const auto [reason, count] = chief_reason(evidence);
  const auto is_elsewhere = [&](const Pause& pause) {
    return process_of(evidence, pause.thread) != process_of(evidence, events.pauses.front().thread);
  };
  Finding finding{
      Finding::Kind::gc,
      formatted("Garbage collection paused the {} for {} of {}, at most {} at a time: {}, {} caused by {}.",
                std::any_of(events.pauses.begin(), events.pauses.end(), is_elsewhere) ? "processes" : "process",
                format_duration(summary.pause), format_duration(evidence.span), format_duration(summary.longest_pause),
                describe_generations(summary), count == summary.count ? "all" : format_count(count),
                cause_in_words(evidence, reason)),
      share,
      {},
      evidence.time_in(Activity::gc) > 0 ? R"(--callers '\[GC\]')" : ""};
  add_gc_culprits(evidence, reason, finding);
  report.findings.push_back(std::move(finding));
}

}  // namespace t2s
