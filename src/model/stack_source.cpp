#include "trace2speedscope/model/stack_source.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/model/metric_view.hpp"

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

// A radix sort once there are many, since every transform of an untimed track ends with this.
void sort_by_stack(std::vector<Run>& runs) {
  constexpr unsigned digit_bits = 12;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  const auto lower = [](const Run& a, const Run& b) { return a.stack < b.stack; };
  if (std::is_sorted(runs.begin(), runs.end(), lower)) return;
  if (runs.size() < digits / 4) return std::sort(runs.begin(), runs.end(), lower);
  const std::uint64_t highest = index_of(std::max_element(runs.begin(), runs.end(), lower)->stack);
  std::vector<Run> sorted(runs.size());
  for (unsigned shift = 0; highest >> shift != 0; shift += digit_bits) {
    const auto digit_of = [shift](const Run& run) { return (index_of(run.stack) >> shift) % digits; };
    std::vector<std::size_t> starts(digits + 1);
    for (const Run& run : runs) ++starts[digit_of(run) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Run& run : runs) sorted[starts[digit_of(run)]++] = run;
    runs.swap(sorted);
  }
}

}  // namespace

std::string Metric::format(Weight weight) const {
  if (unit == Unit::nanoseconds) return format_duration(weight);
  if (unit == Unit::bytes) return format_size(static_cast<std::uint64_t>(weight));
  return decimals > 0 ? format_decimal(weight, decimals) : format_count(static_cast<std::uint64_t>(weight));
}

std::string_view Metric::unit_name() const {
  if (unit == Unit::nanoseconds) return "nanoseconds";
  return unit == Unit::bytes ? "bytes" : "count";
}

std::string Process::label() const { return labelled(name, "Process", pid); }

std::string Thread::label() const { return labelled(name, "Thread", tid); }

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
  sort_by_stack(runs);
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

}  // namespace t2s
