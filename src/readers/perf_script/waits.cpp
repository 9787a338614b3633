#include "waits.hpp"

#include "event_weights.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

struct Task {
  std::optional<std::int64_t> tid;
  std::string_view state;
};

// One side of a switch, as `prev_comm=a prev_pid=1 prev_prio=120 prev_state=S` or as `a:1 [120] S`.
Task read_task(std::string_view text) {
  if (const std::size_t key = text.rfind("_pid="); key != npos) {
    std::string_view rest = text.substr(key + 5);
    return {parse_integer<std::int64_t>(take_word(rest)), text.substr(text.rfind('=') + 1)};
  }
  const std::string_view named = text.substr(0, text.rfind(" ["));
  return {parse_integer<std::int64_t>(named.substr(named.rfind(':') + 1)), trim(text.substr(text.rfind(']') + 1))};
}

}  // namespace

void Waits::note_running(std::int64_t tid, Nanos time) {
  if (!wall_) return;
  std::optional<Sample>& wait = open_[{static_cast<std::uint64_t>(tid), 0}];
  // perf may print a sample late; one from before the switch ends nothing.
  if (!wait || time < wait->time) return;
  wait->weight = time - wait->time.value_or(time);
  if (wait->weight > 0) context_.tracks.add(*wait);
  any_ended_ = any_ended_ || wait->weight > 0;
  wait.reset();
}

void Waits::note_switch_in(std::int64_t tid, Nanos time) {
  has_switch_records_ = true;
  note_running(tid, time);
}

void Waits::note_switch(std::string_view payload, Nanos time, const std::optional<Sample>& stopped) {
  constexpr std::string_view arrow = " ==> ";
  const std::size_t middle = payload.find(arrow);
  if (middle != npos && !has_switch_records_) {
    if (const auto next = read_task(payload.substr(middle + arrow.size())).tid) note_running(*next, time);
  }
  if (!stopped) return;
  // Without a payload, the sample still says which thread stopped.
  const Task previous = middle == npos ? Task{context_.source.threads[index_of(stopped->thread)].tid, {}}
                                       : read_task(payload.substr(0, middle));
  const bool exited =
      previous.state.starts_with('X') || previous.state.starts_with('Z') || previous.state.starts_with('x');
  if (previous.tid.value_or(0) == 0 || exited) return;
  if (!wall_) {
    wall_ = context_.source.metric_id(wall_time());
    context_.tracks.rank_metric(*wall_, wall_rank);
  }
  const StackId stack = context_.source.stacks.child(stopped->stack, context_.source.frames.marker(markers::waiting));
  open_[{static_cast<std::uint64_t>(previous.tid.value_or(0)), 0}] = Sample{stopped->thread, *wall_, time, 0, stack};
}

void Waits::finish(std::optional<MetricId> cpu_metric) {
  if (any_ended_ && wall_ && cpu_metric) context_.tracks.copy_runs(*cpu_metric, *wall_);
}

}  // namespace t2s::perf
