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

bool is_application(const Process& process, std::string_view wanted) {
  remove_suffix_any_case(wanted, ".dll");
  return !wanted.empty() && (equal_any_case(process.application, wanted) || equal_any_case(process.name, wanted));
}

// A window has its start and not its end, so that windows that adjoin add up. A sample that crosses an edge is trimmed,
// and is counted where it starts.
void keep_windows(Track& track, const std::vector<std::pair<Nanos, Nanos>>& windows) {
  std::vector<Run> kept;
  for (const auto& [from, to] : windows) {
    for (Run run : track.runs) {
      const bool starts_before = run.start < from;
      if (run.start >= to || (starts_before && run.end() <= from)) continue;
      if (run.duration > 0) {
        const Nanos end = std::min(run.end(), to);
        run.start = std::max(run.start, from);
        run.weight = run.duration = end - run.start;
      }
      if (starts_before) run.samples = 0;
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
  for (std::size_t index = 0; index < std::max(from.size(), to.size()); ++index) {
    const auto window = *given.emplace(from.empty() ? 0 : from[index], index < to.size() ? to[index] : INT64_MAX).first;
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
  for (std::size_t index = 0; index < selection_.processes.size(); ++index) {
    const std::string& wanted = selection_.processes[index];
    if ((process.pid && process.pid == parse_integer<std::int64_t>(wanted)) ||
        equal_any_case(name, without_exe(wanted)) || is_application(process, wanted)) {
      process_matched_[index] = true;
      matched_by_thread_name_ = matched_by_thread_name_ || (process.name.empty() && !process.pid);
      kept = true;
    }
  }
  return kept;
}

bool Selector::keeps_thread(const Thread& thread) {
  bool kept = selection_.threads.empty();
  for (std::size_t index = 0; index < selection_.threads.size(); ++index) {
    const Pattern& wanted = selection_.threads[index];
    const auto tid = parse_integer<std::int64_t>(wanted.text());
    if (tid ? thread.tid == tid : wanted.matches(thread.name)) {
      thread_matched_[index] = true;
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
  select_events(source);
}

// Only a match with samples silences the warning of an unmatched option, so these matches are noted in a scratch copy.
void Selector::select_events(StackSource& source) const {
  if (selection_.has_window()) source.events.keep_windows(selection_.windows());
  if (selection_.processes.empty() && selection_.threads.empty()) return;
  Selector scratch(selection_);
  std::vector<bool> kept;
  std::vector<bool> of_kept_process;
  for (const Thread& thread : source.threads) {
    of_kept_process.push_back(scratch.keeps_process(source.processes[index_of(thread.process)], thread));
    kept.push_back(of_kept_process.back() && scratch.keeps_thread(thread));
  }
  source.events.keep_threads(kept, of_kept_process);
}

void Selector::warn_of_unmatched(Diagnostics& diagnostics) const {
  if (matched_by_thread_name_) {
    diagnostics.warn(
        "the trace has no pids, so --process matched threads by name and misses any that were renamed; `perf script -F "
        "+pid` prints pids");
  }
  for (std::size_t index = 0; index < process_matched_.size(); ++index) {
    if (process_matched_[index]) continue;
    diagnostics.warn(formatted("--process '{}' matches no process that has samples", selection_.processes[index]));
  }
  for (std::size_t index = 0; index < thread_matched_.size(); ++index) {
    if (thread_matched_[index]) continue;
    diagnostics.warn(formatted("--thread '{}' matches no thread that has samples", selection_.threads[index].text()));
  }
}

void put_metric_first(StackSource& source, MetricId metric) {
  std::swap(source.metrics.front(), source.metrics[index_of(metric)]);
  for (Track& track : source.tracks) {
    if (track.metric == metric) {
      track.metric = MetricId{};
    } else if (track.metric == MetricId{}) {
      track.metric = metric;
    }
  }
}

void drop_other_metrics(StackSource& source) {
  std::erase_if(source.tracks, [](const Track& track) { return track.metric != MetricId{}; });
  source.metrics.resize(1);
}

}  // namespace t2s
