#include "runtime_leaves.hpp"

#include <algorithm>

namespace t2s::clr {

// An interval takes the place of those inside it, as a compilation does of one that it caused.
void RuntimeLeaves::add(Intervals& intervals, Nanos start, Nanos end) {
  for (; !intervals.empty() && intervals.back().end >= start; intervals.pop_back()) {
    start = std::min(start, intervals.back().start);
    end = std::max(end, intervals.back().end);
  }
  intervals.push_back({start, end});
}

std::span<const RuntimeLeaves::Interval> RuntimeLeaves::ending_after(const Intervals& intervals, Nanos time) {
  if (intervals.empty() || intervals.back().end <= time) return {};
  const auto is_over = [time](const Interval& interval) { return interval.end <= time; };
  return {std::partition_point(intervals.begin(), intervals.end(), is_over), intervals.end()};
}

bool RuntimeLeaves::covers(const Intervals& intervals, Nanos time) {
  const std::span<const Interval> later = ending_after(intervals, time);
  return !later.empty() && later.front().start <= time;
}

RuntimeLeaves::ThreadState& RuntimeLeaves::state_of(ThreadId thread) {
  if (index_of(thread) >= threads_.size()) threads_.resize(index_of(thread) + std::size_t{1});
  return threads_[index_of(thread)];
}

void RuntimeLeaves::add_pause(ProcessId process, Nanos start, Nanos end) {
  if (index_of(process) >= pauses_.size()) pauses_.resize(index_of(process) + std::size_t{1});
  add(pauses_[index_of(process)], start, end);
}

void RuntimeLeaves::add_collecting(ThreadId thread, Nanos start, Nanos end) {
  add(state_of(thread).collecting, start, end);
}

void RuntimeLeaves::add_compiling(ThreadId thread, Nanos start, Nanos end) {
  add(state_of(thread).compiling, start, end);
}

StackId RuntimeLeaves::below(StackId stack, Marker leaf) {
  return to_run_stack(stacks_.child(from_run_stack(stack), Address::of_marker(source_.frames.marker(leaf))));
}

AddressStackId RuntimeLeaves::with_leaf(ThreadId thread, Nanos time, AddressStackId stack) {
  if (index_of(thread) >= threads_.size()) return stack;
  const ThreadState& state = threads_[index_of(thread)];
  if (covers(state.collecting, time)) return from_run_stack(below(to_run_stack(stack), Marker::gc));
  return covers(state.compiling, time) ? from_run_stack(below(to_run_stack(stack), Marker::jit)) : stack;
}

std::span<const Sample> RuntimeLeaves::pieces_of(Sample sample, bool in_managed_code) {
  ThreadState& state = state_of(sample.thread);
  const bool rests = !in_managed_code && sample.stack == state.last_stack;
  state.samples_at_rest = rests ? std::min(state.samples_at_rest + 1, long_rest) : 0;
  state.last_stack = sample.stack;
  return cut_at_pauses(sample);
}

std::span<const Sample> RuntimeLeaves::cut_at_pauses(Sample sample) {
  const ThreadState& state = state_of(sample.thread);
  Nanos now = sample.time.value_or(0);
  const Nanos end = now + sample.weight;
  const StackId own = covers(state.compiling, now) ? below(sample.stack, Marker::jit) : sample.stack;
  pieces_.clear();
  const auto add_piece = [&](StackId stack, Nanos until) {
    pieces_.push_back({sample.thread, sample.metric, now, until - now, stack, sample.cpu, pieces_.empty() ? 1U : 0U});
    now = until;
  };
  const std::size_t process = index_of(source_.threads[index_of(sample.thread)].process);
  if (process < pauses_.size()) {
    const bool only_its_own = state.samples_at_rest == long_rest;
    for (const Interval& pause : ending_after(only_its_own ? state.collecting : pauses_[process], now)) {
      if (pause.start >= end) break;
      if (pause.start > now) add_piece(own, pause.start);
      add_piece(below(sample.stack, Marker::gc), std::min(pause.end, end));
    }
  }
  if (now < end || pieces_.empty()) add_piece(own, end);
  return pieces_;
}

}  // namespace t2s::clr
