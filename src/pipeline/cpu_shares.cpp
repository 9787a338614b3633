#include "cpu_shares.hpp"

#include <algorithm>
#include <cmath>

#include "view_stacks.hpp"

namespace t2s {

void drop_known_waits(StackSource& source) {
  const ViewStacks stacks(source, View::readable, {});
  drop_samples(source, stacks.waiting());
}

void find_cpu_shares(StackSource& source) {
  const auto has_cpu_time = [](const Thread& thread) { return thread.cpu_time.has_value(); };
  if (std::none_of(source.threads.begin(), source.threads.end(), has_cpu_time)) return;
  if (source.metrics.front().role != MetricRole::wall) return;
  StackSource awake = source;
  drop_known_waits(awake);
  for (const Track& track : MetricView(awake).tracks) {
    Thread& thread = source.threads[index_of(track.thread)];
    // A thread's CPU time also holds its start and the spinning in its waits, which no sample that is left stands for.
    if (thread.cpu_time && track.weight() > 0)
      thread.cpu_share = std::min(1.0, static_cast<double>(*thread.cpu_time) / static_cast<double>(track.weight()));
  }
}

// Threads that came and went between two looks of the recorder have no CPU time, and count with their wall time.
bool knows_cpu_shares(const StackSource& source) {
  const MetricView profile(source);
  Weight unknown = 0;
  for (const Track& track : profile.tracks) unknown += source.thread_of(track).cpu_share ? 0 : track.weight();
  return unknown <= profile.total_weight() / 10;
}

void weigh_by_cpu_shares(StackSource& source) {
  for (Track& track : source.tracks) {
    track.sum_per_stack();
    const double share = source.thread_of(track).cpu_share.value_or(1);
    for (Run& run : track.runs) run.weight = std::llround(static_cast<double>(run.weight) * share);
  }
  source.metrics.front() = cpu_time();
}

}  // namespace t2s
