// .NET's thread pool runs out of threads because they block, and adds new ones only slowly. The work that queues
// meanwhile is in no sample, so the evidence is the pool's growth while its threads are blocked.
#include <algorithm>
#include <map>

#include "blame.hpp"
#include "findings.hpp"
#include "idle_waits.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

struct PoolGrowth {
  std::size_t from = 0;
  std::size_t to = 0;
  std::size_t steps = 0;  // known only from the pool's events

  [[nodiscard]] std::size_t added() const { return to > from ? to - from : 0; }
};

// The pool gives the same reason when it takes back a thread that it added for a blocked one.
PoolGrowth growth_by_events(const Evidence& evidence, ProcessId process) {
  PoolGrowth growth;
  std::size_t before = 0;
  for (const PoolAdjustment& adjustment : evidence.source.events.pool_adjustments) {
    if (evidence.source.threads[index_of(adjustment.thread)].process != process) continue;
    const bool is_short_of_threads = adjustment.reason != PoolAdjustment::Reason::other;
    if (is_short_of_threads && adjustment.threads > before) {
      if (growth.steps++ == 0) growth.from = before == 0 ? adjustment.threads - 1 : before;
      growth.to = std::max<std::size_t>(growth.to, adjustment.threads);
    }
    before = adjustment.threads;
  }
  return growth;
}

enum class PoolStep : std::uint8_t { unblocks, leaves, joins, blocks };

// What the pool's threads did, in time order.
std::vector<std::pair<Nanos, PoolStep>> pool_steps(const Evidence& evidence, ProcessId process) {
  std::vector<std::pair<Nanos, PoolStep>> steps;
  for (const Track* track : evidence.tracks_of(evidence.time_metric)) {
    const bool is_of_pool = evidence.raw.pool_threads[index_of(track->thread)];
    if (!is_of_pool || !track->timed || evidence.source.thread_of(*track).process != process) continue;
    steps.emplace_back(track->runs.front().start, PoolStep::joins);
    steps.emplace_back(track->runs.back().end(), PoolStep::leaves);
    for (const Run& run : track->runs) {
      if (run.duration == 0 || !is_blocking(evidence.own.leaf_marker(run.stack))) continue;
      steps.emplace_back(run.start, PoolStep::blocks);
      steps.emplace_back(run.end(), PoolStep::unblocks);
    }
  }
  std::sort(steps.begin(), steps.end());
  return steps;
}

// Counts the threads that came while nearly all the others were blocked. A pool fills up to the number of CPUs without
// delay, so those that come within moments of the first blocked one prove nothing.
PoolGrowth growth_by_stacks(const Evidence& evidence, ProcessId process) {
  constexpr Nanos moments = 100 * threshold::millisecond;
  constexpr double nearly_all = 0.75;
  PoolGrowth growth;
  std::optional<Nanos> first_block;
  Weight threads = 0;
  Weight blocked = 0;
  std::size_t late_threads = 0;
  for (const auto& [time, step] : pool_steps(evidence, process)) {
    if (step == PoolStep::blocks && !first_block) first_block = time;
    if (step == PoolStep::joins && first_block && time > *first_block + moments &&
        ratio(blocked, threads) >= nearly_all) {
      if (late_threads++ == 0) growth.from = static_cast<std::size_t>(threads);
    }
    if (step == PoolStep::joins || step == PoolStep::leaves) threads += step == PoolStep::joins ? 1 : -1;
    if (step == PoolStep::blocks || step == PoolStep::unblocks) blocked += step == PoolStep::blocks ? 1 : -1;
    growth.to = std::max(growth.to, static_cast<std::size_t>(std::max<Weight>(threads, 0)));
  }
  return late_threads >= threshold::pool_growth ? growth : PoolGrowth{};
}

bool is_blocked_in_pool(const Evidence& evidence, const Spent& spent) {
  return spent.activity == Activity::blocked && evidence.raw.pool_threads[index_of(spent.thread)];
}

std::optional<ProcessId> most_blocked_process(const Evidence& evidence) {
  std::map<ProcessId, Weight> blocked;
  for (const Spent& spent : evidence.times) {
    if (is_blocked_in_pool(evidence, spent))
      blocked[evidence.source.threads[index_of(spent.thread)].process] += spent.weight;
  }
  const auto most = std::max_element(blocked.begin(), blocked.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  return most == blocked.end() ? std::nullopt : std::optional(most->first);
}

Weight time_waiting_for_tasks(const Evidence& evidence, ProcessId process) {
  Weight time = 0;
  for (const Track* track : evidence.tracks_of(evidence.raw.copy_of(evidence.time_metric, RunTrait::waits_for_task))) {
    if (evidence.raw.pool_threads[index_of(track->thread)] && evidence.source.thread_of(*track).process == process)
      time += track->weight();
  }
  return time;
}

std::string describe_growth(const PoolGrowth& growth) {
  if (growth.steps == 0) {
    return formatted(
        "The thread pool seems starved: it grew from {} to {} threads while nearly all were blocked "
        "(`record --events pool` would confirm it).",
        growth.from, growth.to);
  }
  return formatted("The thread pool was starved: for want of free threads it grew from {} to {}, in {}.", growth.from,
                   growth.to, format_count(growth.steps, "step"));
}

}  // namespace

bool report_starvation(const Evidence& evidence, Report& report) {
  const std::optional<ProcessId> process = most_blocked_process(evidence);
  if (!process) return false;
  Blame blockers(evidence);
  for (const Spent& spent : evidence.times) {
    if (is_blocked_in_pool(evidence, spent) && evidence.source.threads[index_of(spent.thread)].process == process)
      blockers.add(spent.stack, spent.weight);
  }
  if (!evidence.reaches(threshold::starvation, blockers.total())) return false;
  const bool has_events = evidence.source.events.recorded(EventKind::pool);
  const PoolGrowth growth = has_events ? growth_by_events(evidence, *process) : growth_by_stacks(evidence, *process);
  if (growth.added() < threshold::pool_growth) return false;

  const bool on_tasks = time_waiting_for_tasks(evidence, *process) > blockers.total() / 2;
  const Culprit chief = blockers.chief().front();
  std::string text =
      formatted("{} Its threads were blocked for {}{}: {}.", describe_growth(growth), format_duration(blockers.total()),
                on_tasks ? ", waiting for tasks instead of awaiting them" : "", blockers.describe());
  if (!chief.is_own) text += " No function of the application is on those stacks; the JIT may have inlined it.";
  report.findings.push_back(
      {Finding::Kind::starvation, std::move(text), evidence.share_of(blockers.total()), blockers.own_names(),
       "--metric wall --sort total --include " + quoted_pattern(evidence, chief.frame), blockers.other_name()});
  return true;
}

}  // namespace t2s
