#include "thread_time.hpp"

#include <algorithm>
#include <utility>

namespace t2s::etl {

ThreadTime::ThreadTime(ReadContext& context, AddressStacks& stacks, MetricId wall)
    : context_(context),
      stacks_(stacks),
      wall_(wall),
      waiting_(Site::of_frame(context.source.frames.marker(markers::waiting))) {}

ThreadTime::State& ThreadTime::state_of(ThreadId thread) {
  if (index_of(thread) >= states_.size()) states_.resize(index_of(thread) + std::size_t{1});
  return states_[index_of(thread)];
}

void ThreadTime::end_running(State& state, Nanos time, bool switch_out_is_missing) {
  if (!state.running) return;
  const Step& step = *state.running;
  const Nanos length = switch_out_is_missing ? std::min(time - step.time, step.interval) : time - step.time;
  if (length > 0 && step.kept)
    context_.tracks.add({step.thread, wall_, step.time, length, step.stack}, step.code_changed);
  state.running.reset();
}

void ThreadTime::switch_in(const Step& step) {
  State& state = state_of(step.thread);
  end_running(state, step.time, true);
  if (state.stopped && state.stopped->kept && step.time > state.stopped->time) {
    const Nanos start = state.stopped->time;
    context_.tracks.add({step.thread, wall_, start, step.time - start, stacks_.child(step.stack, waiting_)},
                        step.code_changed);
  }
  state = {step, std::nullopt};
}

void ThreadTime::sample(const Step& step) {
  State& state = state_of(step.thread);
  // One sample can fall inside a switch, on either side of a wait. A second shows that the switch in was lost.
  if (state.stopped && !std::exchange(state.sampled_while_stopped, true)) return;
  end_running(state, step.time, false);
  state = {step, std::nullopt};
}

void ThreadTime::switch_out(const Step& step, bool exits) {
  State& state = state_of(step.thread);
  end_running(state, step.time, false);
  state = {std::nullopt, exits ? std::nullopt : std::optional(step)};
}

void ThreadTime::finish() {
  for (State& state : states_) {
    if (state.running) end_running(state, state.running->time + state.running->interval, true);
  }
}

}  // namespace t2s::etl
