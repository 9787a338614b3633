#include "trace2speedscope/model/stack_source.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

std::string labelled(std::string_view name, std::string_view fallback, std::optional<std::int64_t> id) {
  return id ? formatted("{} ({})", name.empty() ? fallback : name, *id) : std::string(name);
}

template <class Joins>
void merge_neighbours(std::vector<Run>& runs, Joins joins) {
  std::size_t kept = 0;
  for (const Run& run : runs) {
    const bool merged =
        kept > 0 && runs[kept - 1].stack == run.stack && joins(runs[kept - 1], run) && runs[kept - 1].absorb(run);
    if (!merged) runs[kept++] = run;
  }
  runs.resize(kept);
}

}  // namespace

std::string Metric::spell(Weight weight) const {
  if (unit == Unit::nanoseconds) return spell_duration(weight);
  if (unit == Unit::bytes) return spell_size(static_cast<std::uint64_t>(weight));
  return decimals > 0 ? spell_decimal(weight, decimals) : spell_count(static_cast<std::uint64_t>(weight));
}

std::string_view Metric::unit_name() const {
  if (unit == Unit::nanoseconds) return "nanoseconds";
  return unit == Unit::bytes ? "bytes" : "count";
}

std::string Process::label() const { return labelled(name, "Process", pid); }

std::string Thread::label() const { return labelled(name, "Thread", tid); }

bool Run::absorb(const Run& other) {
  if (other.samples > UINT32_MAX - samples) return false;
  duration += other.duration;
  weight += other.weight;
  samples += other.samples;
  return true;
}

Weight Track::weight() const {
  Weight total = 0;
  for (const Run& run : runs) total += run.weight;
  return total;
}

std::uint64_t Track::samples() const {
  std::uint64_t total = 0;
  for (const Run& run : runs) total += run.samples;
  return total;
}

void Track::merge_runs() {
  if (!timed) {
    sum_per_stack();
    return;
  }
  merge_neighbours(
      runs, [](const Run& earlier, const Run& later) { return earlier.duration > 0 && earlier.end() == later.start; });
}

void Track::sum_per_stack() {
  timed = false;
  for (Run& run : runs) run.start = run.duration = 0;
  std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.stack < b.stack; });
  merge_neighbours(runs, [](const Run&, const Run&) { return true; });
}

ProcessId StackSource::add_process(Process process) {
  processes.push_back(std::move(process));
  return id_at<ProcessId>(processes.size() - 1);
}

ThreadId StackSource::add_thread(Thread thread) {
  threads.push_back(std::move(thread));
  return id_at<ThreadId>(threads.size() - 1);
}

MetricId StackSource::metric_id(const Metric& metric) {
  for (std::size_t id = 0; id < metrics.size(); ++id) {
    if (metrics[id].name == metric.name) return id_at<MetricId>(id);
  }
  metrics.push_back(metric);
  return id_at<MetricId>(metrics.size() - 1);
}

std::string StackSource::label_of(const Track& track) const {
  const std::string process = process_of(track).label();
  const std::string thread = thread_of(track).label();
  return process + (process.empty() || thread.empty() ? "" : " · ") + thread;
}

Weight StackSource::total_weight() const {
  Weight total = 0;
  for (const Track& track : tracks) total += track.weight();
  return total;
}

std::uint64_t StackSource::total_samples() const {
  std::uint64_t total = 0;
  for (const Track& track : tracks) total += track.samples();
  return total;
}

std::vector<Run> StackSource::stack_totals() const {
  const std::vector<Weight> weights = self_weights();
  std::vector<Run> totals;
  for (std::size_t id = 1; id < weights.size(); ++id) {
    if (weights[id] > 0) totals.push_back({0, 0, weights[id], id_at<StackId>(id), 0});
  }
  return totals;
}

std::vector<Weight> StackSource::self_weights() const {
  std::vector<Weight> weights(stacks.size());
  for (const Track& track : tracks) {
    for (const Run& run : track.runs) weights[index_of(run.stack)] += run.weight;
  }
  return weights;
}

std::vector<Weight> StackSource::leaf_weights() const {
  std::vector<Weight> weights(frames.size());
  for (const Track& track : tracks) {
    for (const Run& run : track.runs) weights[index_of(stacks[run.stack].frame)] += run.weight;
  }
  return weights;
}

}  // namespace t2s
