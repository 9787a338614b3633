#include "trace2speedscope/transforms/waiting_threads.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace t2s {

void set_waits_apart(StackSource& source, const StackFlags& waiting) {
  const std::vector<Thread> twins = source.threads;
  source.threads.insert(source.threads.end(), twins.begin(), twins.end());
  const auto is_waiting = [&](const Run& run) { return waiting[index_of(run.stack)]; };
  for (std::size_t index = source.tracks.size(); index-- > 0;) {
    Track& track = source.tracks[index];
    Track twin{id_at<ThreadId>(twins.size() + index_of(track.thread)), track.metric, track.timed, {}};
    std::copy_if(track.runs.begin(), track.runs.end(), std::back_inserter(twin.runs), is_waiting);
    std::erase_if(track.runs, is_waiting);
    source.tracks.push_back(std::move(twin));
  }
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
}

Weight take_waits_back(StackSource& source) {
  const std::size_t count = source.threads.size() / 2;
  Weight waiting = 0;
  std::map<ThreadId, std::vector<Run>> by_thread;
  for (const Track& track : std::exchange(source.tracks, {})) {
    if (index_of(track.thread) >= count) waiting += track.weight();
    std::vector<Run>& runs = by_thread[id_at<ThreadId>(index_of(track.thread) % count)];
    runs.insert(runs.end(), track.runs.begin(), track.runs.end());
  }
  for (auto& [thread, runs] : by_thread) {
    source.tracks.push_back({thread, MetricId{}, false, std::move(runs)});
    source.tracks.back().sum_per_stack();
  }
  source.threads.resize(count);
  return waiting;
}

}  // namespace t2s
