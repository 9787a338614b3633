#include "trace2speedscope/transforms/select.hpp"

#include <algorithm>
#include <set>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

std::string_view without_exe(std::string_view name) {
  remove_suffix_any_case(name, ".exe");
  return name;
}

void keep_windows(Track& track, const std::vector<std::pair<Nanos, Nanos>>& windows) {
  std::vector<Run> kept;
  for (const auto& [from, to] : windows) {
    for (Run run : track.runs) {
      const Nanos end = std::min(run.end(), to);
      const bool is_point = run.duration == 0;
      if (is_point ? run.start < from || run.start > to : end <= std::max(run.start, from)) continue;
      run.start = std::max(run.start, from);
      if (!is_point) run.weight = run.duration = end - run.start;
      kept.push_back(run);
    }
  }
  track.runs = std::move(kept);
}

}  // namespace

std::vector<std::pair<Nanos, Nanos>> Selection::windows() const {
  if (from.size() > to.size() + 1 || to.size() > std::max<std::size_t>(from.size(), 1)) {
    throw Error::usage("to keep several windows, give each its own --from and --to");
  }
  std::set<std::pair<Nanos, Nanos>> given;
  for (std::size_t place = 0; place < std::max(from.size(), to.size()); ++place) {
    const auto window = *given.emplace(from.empty() ? 0 : from[place], place < to.size() ? to[place] : INT64_MAX).first;
    if (window.second <= window.first) throw Error::usage("--to must be later than --from");
  }
  std::vector<std::pair<Nanos, Nanos>> merged;
  for (const auto& window : given) {
    if (merged.empty() || window.first > merged.back().second) merged.push_back(window);
    merged.back().second = std::max(merged.back().second, window.second);
  }
  return merged;
}

Selector::Selector(const Selection& selection)
    : selection_(selection), process_matched_(selection.processes.size()), thread_matched_(selection.threads.size()) {}

bool Selector::keeps_process(const Process& process, const Thread& thread) {
  // Where perf printed no pids, a thread's name is all that is known of its process.
  const std::string_view name = without_exe(process.name.empty() && !process.pid ? thread.name : process.name);
  bool kept = selection_.processes.empty();
  for (std::size_t place = 0; place < selection_.processes.size(); ++place) {
    const std::string& wanted = selection_.processes[place];
    if ((process.pid && process.pid == parse_integer<std::int64_t>(wanted)) ||
        equal_any_case(name, without_exe(wanted))) {
      process_matched_[place] = true;
      matched_by_thread_name_ = matched_by_thread_name_ || (process.name.empty() && !process.pid);
      kept = true;
    }
  }
  return kept;
}

bool Selector::keeps_thread(const Thread& thread) {
  bool kept = selection_.threads.empty();
  for (std::size_t place = 0; place < selection_.threads.size(); ++place) {
    const Pattern& wanted = selection_.threads[place];
    const auto tid = parse_integer<std::int64_t>(wanted.text());
    if (tid ? thread.tid == tid : wanted.matches(thread.name)) {
      thread_matched_[place] = true;
      kept = true;
    }
  }
  return kept;
}

void Selector::apply(StackSource& source) {
  const std::vector<std::pair<Nanos, Nanos>> windows = selection_.windows();
  for (Track& track : source.tracks) {
    const bool process_kept = keeps_process(source.process_of(track), source.thread_of(track));
    const bool thread_kept = keeps_thread(source.thread_of(track));
    if (!process_kept || !thread_kept) track.runs.clear();
    if (windows.empty() || track.runs.empty()) continue;
    if (track.timed) {
      const auto [first, last] = span_.value_or(std::pair<Nanos, Nanos>(INT64_MAX, 0));
      span_.emplace(std::min(first, track.runs.front().start), std::max(last, track.runs.back().end()));
    }
    keep_windows(track, windows);
  }
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
}

void Selector::warn_of_unmatched(Diagnostics& diagnostics) const {
  if (matched_by_thread_name_) {
    diagnostics.warn(
        "the trace has no pids, so --process matched threads by name and misses any that were renamed; `perf script -F "
        "+pid` prints pids");
  }
  for (std::size_t place = 0; place < process_matched_.size(); ++place) {
    if (process_matched_[place]) continue;
    diagnostics.warn(formatted("--process '{}' matches no process that has samples", selection_.processes[place]));
  }
  for (std::size_t place = 0; place < thread_matched_.size(); ++place) {
    if (thread_matched_[place]) continue;
    diagnostics.warn(formatted("--thread '{}' matches no thread that has samples", selection_.threads[place].text()));
  }
}

void keep_metric(StackSource& source, MetricId metric) {
  std::erase_if(source.tracks, [metric](const Track& track) { return track.metric != metric; });
  for (Track& track : source.tracks) track.metric = MetricId{};
  source.metrics = {source.metrics[index_of(metric)]};
}

}  // namespace t2s
