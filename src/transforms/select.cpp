#include "trace2speedscope/transforms/select.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

std::string_view without_exe(std::string_view name) {
  remove_suffix_any_case(name, ".exe");
  return name;
}

void keep_window(Track& track, Nanos from, Nanos to) {
  std::erase_if(track.runs, [&](const Run& run) {
    return run.duration == 0 ? run.start < from || run.start > to : run.end() <= from || run.start >= to;
  });
  for (Run& run : track.runs) {
    if (run.duration == 0) continue;
    const Nanos end = std::min(run.end(), to);
    run.start = std::max(run.start, from);
    run.weight = run.duration = end - run.start;
  }
}

}  // namespace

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
  for (Track& track : source.tracks) {
    const bool process_kept = keeps_process(source.process_of(track), source.thread_of(track));
    const bool thread_kept = keeps_thread(source.thread_of(track));
    if (!process_kept || !thread_kept) track.runs.clear();
    if (selection_.has_window()) keep_window(track, selection_.from.value_or(0), selection_.to.value_or(INT64_MAX));
  }
  std::erase_if(source.tracks, [](const Track& track) { return track.runs.empty(); });
}

void Selector::warn_of_unmatched(Diagnostics& diagnostics) const {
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
