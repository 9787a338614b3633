#include "trace2speedscope/analysis/restless_threads.hpp"

#include <algorithm>

#include "intervals.hpp"

namespace t2s {
namespace {

std::string_view hottest_function(const MetricView& profile, const Track& track) {
  PairMap<Weight> self;
  for (const Run& run : track.runs) self[{index_of(profile.stacks[run.stack].frame), 0}] += run.weight;
  const auto hottest = std::max_element(self.values().begin(), self.values().end()) - self.values().begin();
  return profile.frames[id_at<FrameId>(self.key_at(static_cast<std::size_t>(hottest)).first)].name;
}

Weight proven_running_time(const Thread& thread, const Track& track, const Intervals& in_managed_code) {
  if (thread.cpu_time) return std::min(track.weight(), *thread.cpu_time);
  Weight time = 0;
  for (const Run& run : track.runs) time += in_managed_code.overlap(run.start, run.end());
  return time;
}

}  // namespace

std::vector<RestlessThread> restless_threads(const MetricView& profile, bool samples_prove_running) {
  constexpr std::uint64_t fewest_samples = 100;
  const StackSource& source = profile.source;
  const std::vector<Intervals> managed = intervals_by_thread(source.events.managed_times, source.threads.size());
  std::vector<RestlessThread> restless;
  for (const Track& track : profile.tracks) {
    if (!source.is_timeline(track) || track.samples() < fewest_samples) continue;
    const Nanos span = track.runs.back().end() - track.runs.front().start;
    const Weight running = samples_prove_running
                               ? track.weight()
                               : proven_running_time(source.thread_of(track), track, managed[index_of(track.thread)]);
    if (running <= span - span / 5) continue;
    restless.push_back({source.label_of(track), running, span, std::string(hottest_function(profile, track))});
  }
  return restless;
}

}  // namespace t2s
