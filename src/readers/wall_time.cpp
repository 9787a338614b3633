#include "trace2speedscope/readers/wall_time.hpp"

#include <algorithm>
#include <utility>

namespace t2s {

WallTime::WallTime(ReadContext& context, MetricId wall, AddressStacks* addresses)
    : context_(context),
      wall_(wall),
      addresses_(addresses),
      waiting_(context.source.frames.marker(Marker::waiting)),
      preempted_(context.source.frames.marker(Marker::preempted)) {}

void WallTime::add_wait(const ThreadEvent& start, Nanos length, Marker reason) {
  const FrameId leaf = reason == Marker::preempted ? preempted_ : waiting_;
  const StackId stack = addresses_ != nullptr
                            ? to_run_stack(addresses_->child(from_run_stack(start.stack), Address::of_marker(leaf)))
                            : context_.source.stacks.child(start.stack, leaf);
  context_.tracks.add({start.thread, wall_, start.time, length, stack, start.cpu}, start.code_changed);
}

void WallTime::add_running_time(const State& state, Nanos length) {
  if (state.phase != Phase::running || length <= 0) return;
  const ThreadEvent& start = state.since;
  context_.tracks.add({start.thread, wall_, start.time, length, start.stack, start.cpu}, start.code_changed);
}

void WallTime::switch_out(const ThreadEvent& event, Marker reason) {
  State& state = state_of(event.thread);
  add_running_time(state, event.time - state.since.time);
  state = {.phase = Phase::waiting, .since = event, .reason = reason};
}

Nanos WallTime::end_wait(ThreadId thread, Nanos time) {
  State& state = state_of(thread);
  if (state.phase != Phase::waiting || time < state.since.time) return 0;
  const Nanos length = time - state.since.time;
  if (length > 0) add_wait(state.since, length, state.reason);
  state.phase = Phase::unknown;
  return length;
}

void WallTime::stop_tracking(ThreadId thread, Nanos time) {
  State& state = state_of(thread);
  add_running_time(state, time - state.since.time);
  state.phase = Phase::unknown;
}

void WallTime::switch_in(const ThreadEvent& event, Nanos interval) {
  State& state = state_of(event.thread);
  // A thread that is running already has lost its switch out, so nothing says how long it ran.
  add_running_time(state, std::min(event.time - state.since.time, state.interval));
  if (state.phase == Phase::waiting && event.time > state.since.time) {
    ThreadEvent start = state.since;
    start.stack = event.stack;
    start.code_changed = event.code_changed;
    add_wait(start, event.time - start.time, state.reason);
  }
  state = {.phase = Phase::running, .since = event, .interval = interval};
}

void WallTime::sample(const ThreadEvent& event, Nanos interval) {
  State& state = state_of(event.thread);
  // One sample can fall inside a switch, on either side of a wait. A second shows that the switch in was lost.
  if (state.phase == Phase::waiting && !std::exchange(state.sampled_while_waiting, true)) return;
  add_running_time(state, event.time - state.since.time);
  state = {.phase = Phase::running, .since = event, .interval = interval};
}

void WallTime::finish() {
  for (const State& state : states_) add_running_time(state, state.interval);
  states_.clear();
}

}  // namespace t2s
