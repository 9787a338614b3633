// Locks: the time lost, who waited, and what the holder was doing meanwhile.
#include <algorithm>
#include <map>

#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

struct ContendedLock {
  explicit ContendedLock(const Evidence& evidence) : waiters(evidence), holders(evidence) {}

  std::uint64_t waits = 0;
  Nanos total = 0;
  Blame waiters;
  Blame holders;
};

// The event names only the first holder. By the end of a long wait the lock has changed hands, so only the start of the
// wait is looked at. The sample in force at the very start may be from before the holder took the lock. Java's
// event names the last holder, so there it is the end of the wait.
std::optional<StackId> stack_of_holder(const Evidence& evidence, ThreadId holder, const LockWait& wait) {
  constexpr Nanos first_part = 5 * threshold::millisecond;
  const Nanos length = std::min(wait.duration, first_part);
  const Nanos start = evidence.came_from(InputKind::jfr) ? wait.start + wait.duration - length : wait.start;
  const Nanos end = start + length;
  std::optional<StackId> best;
  Nanos longest = 0;
  for (const Run& run : evidence.runs_from(evidence.time_metric, holder, start)) {
    if (run.start >= end) break;
    const Marker marker = evidence.own.leaf_marker(run.stack);
    const Nanos overlap = std::min(run.end(), end) - std::max(run.start, start);
    if (marker == Marker::idle || marker == Marker::lock || overlap < longest) continue;
    best = run.stack;
    longest = overlap;
  }
  return best;
}

using LockKey = std::pair<ProcessId, std::uint64_t>;

std::map<LockKey, ContendedLock> contended_locks(const Evidence& evidence, Blame& all_holders) {
  const StackSource& source = evidence.source;
  std::map<std::pair<ProcessId, std::int64_t>, std::vector<ThreadId>> by_tid;
  for (std::size_t id = 0; id < source.threads.size(); ++id) {
    if (const Thread& thread = source.threads[id]; thread.tid)
      by_tid[{thread.process, *thread.tid}].push_back(id_at<ThreadId>(id));
  }
  const std::optional<MetricId> contention = evidence.metric_for(MetricKind::contention);
  std::map<LockKey, ContendedLock> locks;
  for (const LockWait& wait : source.events.lock_waits) {
    const ProcessId process = source.threads[index_of(wait.thread)].process;
    ContendedLock& lock = locks.try_emplace({process, wait.lock}, evidence).first->second;
    ++lock.waits;
    lock.total += wait.duration;
    const std::span<const Run> runs = evidence.runs_from(contention, wait.thread, wait.start);
    if (!runs.empty() && runs.front().start <= wait.start + wait.duration)
      lock.waiters.add(runs.front().stack, wait.duration);
    if (wait.owner_tid == 0) continue;
    for (const ThreadId holder : by_tid[{process, wait.owner_tid}]) {
      const std::optional<StackId> stack = stack_of_holder(evidence, holder, wait);
      if (!stack) continue;
      lock.holders.add(*stack, wait.duration);
      all_holders.add(*stack, wait.duration);
    }
  }
  return locks;
}

std::string describe_holders(const Evidence& evidence, const Blame& holders) {
  const std::vector<Culprit> chief = holders.chief();
  if (chief.empty()) return " The trace does not show who held the lock.";
  const Marker marker = evidence.own.leaf_marker(chief.front().stack);
  const FrameId call = evidence.own.library_call(chief.front().stack);
  std::string doing = call == FrameId::invalid ? "" : ", calling " + name_in_text(evidence, call);
  if (marker == Marker::sleep) doing = ", asleep";
  if (marker == Marker::io) doing = ", waiting for I/O";
  if (marker == Marker::waiting) doing += ", itself waiting";
  return formatted(" The holder was {} in {}{}.", chief.front().weight > holders.total() / 2 ? "mostly" : "most often",
                   name_and_line(evidence, chief.front().frame), doing);
}

void add_measured_finding(const Evidence& evidence, const Blame& waiters, const Blame& holders, Report& report) {
  const double share =
      evidence.has_time ? evidence.share_of(waiters.total()) : std::min(1.0, ratio(waiters.total(), evidence.span));
  if (waiters.total() < threshold::lock.time || share < threshold::lock.share) return;
  std::uint64_t waits = 0;
  for (const Track* track : evidence.tracks_of(evidence.metric_for(MetricKind::contention))) waits += track->samples();
  std::vector<std::string> frames = holders.own_names();
  for (std::string& name : waiters.own_names()) {
    if (std::find(frames.begin(), frames.end(), name) == frames.end()) frames.push_back(std::move(name));
  }
  report.findings.push_back(
      {Finding::Kind::lock,
       formatted("Threads lost {} in {} for locks: {}.{}", format_duration(waiters.total()),
                 format_count(waits, "wait"), waiters.describe(), describe_holders(evidence, holders)),
       share, std::move(frames), "--metric contention --preset my-functions"});
}

// Without the runtime's events there are only the stacks that end in a well-known wait for a lock.
void add_finding_from_stacks(const Evidence& evidence, const Blame& waiters, Report& report) {
  const bool is_sampled = evidence.is_sampled_wall;
  if (!evidence.reaches(is_sampled ? threshold::sampled_lock : threshold::lock, waiters.own_total())) return;
  const bool can_record_more = is_sampled && !evidence.source.events.recorded(EventKind::locks);
  report.findings.push_back(
      {Finding::Kind::lock,
       formatted(
           "Threads lost {} waiting for locks: {}. {}", format_duration(waiters.total()), waiters.describe(),
           can_record_more ? "`record --events locks` shows who held them." : "The trace does not show who held them."),
       evidence.share_of(waiters.total()), waiters.own_names(),
       R"(--metric wall --include '\[lock\]' --preset my-functions)"});
}

bool has_context_switches(const Evidence& evidence) {
  const bool may_have = evidence.came_from(InputKind::perf) || evidence.came_from(InputKind::etl) ||
                        evidence.came_from(InputKind::nettrace);
  return may_have && evidence.metric_for(MetricRole::wall) && !evidence.is_sampled_wall;
}

// Context switches measure each wait, but do not tell one lock from another.
std::vector<LockSummary> locks_from_switches(const Evidence& evidence, const Blame& waiters) {
  if (waiters.total() == 0) return {};
  std::uint64_t waits = 0;
  for (const Track* track : evidence.tracks_of(evidence.time_metric)) {
    for (const Run& run : track->runs) waits += evidence.own.leaf_marker(run.stack) == Marker::lock ? run.samples : 0;
  }
  return {{waits, waiters.total(), waiters.own_names(), {}}};
}

}  // namespace

void report_locks(const Evidence& evidence, Report& report) {
  const Blame sampled(evidence, evidence.times, Activity::lock);
  Blame measured(evidence);
  measured.add_metric(evidence.metric_for(MetricKind::contention));
  Blame holders(evidence);
  if (evidence.source.events.recorded(EventKind::locks)) {
    std::vector<LockSummary>& locks = report.locks.emplace();
    for (const auto& [key, lock] : contended_locks(evidence, holders))
      locks.push_back({lock.waits, lock.total, lock.waiters.own_names(), lock.holders.own_names()});
    std::stable_sort(locks.begin(), locks.end(), [](const auto& a, const auto& b) { return a.total > b.total; });
  } else if (has_context_switches(evidence)) {
    report.locks = locks_from_switches(evidence, sampled);
  }
  // Some kinds of lock, such as ReaderWriterLockSlim, raise no event.
  if (measured.total() > sampled.total() / 2) {
    add_measured_finding(evidence, measured, holders, report);
  } else {
    add_finding_from_stacks(evidence, sampled, report);
  }
}

}  // namespace t2s
