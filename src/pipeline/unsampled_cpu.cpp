#include "unsampled_cpu.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

Nanos unsampled_cpu_time(const StackSource& source, const record::Outcome& outcome, const Options& options) {
  const Selection& selection = options.selection;
  const bool is_a_part =
      selection.has_window() || !selection.processes.empty() || !selection.threads.empty() || !options.cpus.empty();
  if (!options.record.uses_perf || is_a_part || !outcome.cpu_time || outcome.was_ended ||
      source.metrics.front().role != MetricRole::cpu || MetricView(source).tracks.empty())
    return 0;
  return std::max<Nanos>(0, *outcome.cpu_time - MetricView(source).total_weight());
}

}  // namespace

void warn_of_unsampled_cpu_time(const StackSource& source, const record::Outcome& outcome, Job& job) {
  constexpr Nanos least = 50'000'000;
  const Nanos missing = unsampled_cpu_time(source, outcome, job.options);
  const Nanos whole = outcome.cpu_time.value_or(0);
  if (missing < std::max(least, whole / 5)) return;
  job.diagnostics.warn(
      formatted("{} of the command's {} of CPU time has no samples. A thread that ends within one period gives none; "
                "a higher --frequency finds more",
                cpu_time().format(missing), cpu_time().format(whole)));
}

void add_unsampled_cpu_time(StackSource& source, const record::Outcome& outcome, const Options& options) {
  const Nanos missing = unsampled_cpu_time(source, outcome, options);
  if (missing == 0) return;
  const MetricView sampled(source);
  const auto samples = static_cast<Nanos>(sampled.total_samples());
  const Nanos period = std::max<Nanos>(1, sampled.total_weight() / std::max<Nanos>(1, samples));
  Track& track = source.tracks.front();
  if (missing < period || track.timed) return;
  // It counts as the samples that it would have given, since `check` takes the sampling noise from their number.
  const StackId stack = source.stacks.child(StackId::root, source.frames.marker(Marker::no_stack));
  track.runs.push_back(
      {0, 0, missing, stack, static_cast<std::uint32_t>(std::min<Nanos>(missing / period, INT32_MAX))});
  track.sum_per_stack();
}

}  // namespace t2s
