// Wall time is CPU time and waits. A wait lasts from the switch that takes a thread off its CPU until the thread runs
// again, and its stack ends in a marker that says why. A wait that is open at either end of the trace has no known
// length, and is left out.
//
// Formats differ in what they record, so there are three ways to give the waits and two to give the CPU time:
//
//   waits      add_wait()                    the trace states the length
//              switch_out(), end_wait()      the stack is that of the switch out
//              switch_out(), switch_in()     the stack is that of the switch in
//   CPU time   copy_cpu_time()               each sample lasts for its period
//              switch_in(), sample()         measured: a stack lasts until the thread's next sample or switch out
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s {

// Where a thread stood at one instant. `cpu` and `code_changed` are passed on to TrackBuilder::add().
struct ThreadEvent {
  ThreadId thread{};
  Nanos time = 0;
  StackId stack = StackId::root;
  std::optional<std::uint32_t> cpu{};
  Nanos code_changed = INT64_MIN;
};

class WallTime {
 public:
  // The stacks are those of `addresses` if it is given, and else those of the context's source.
  WallTime(ReadContext& context, MetricId wall, AddressStacks* addresses = nullptr);

  // A `reason` is Marker::waiting or Marker::preempted.
  void add_wait(const ThreadEvent& start, Nanos length, Marker reason = Marker::waiting);

  // Opens a wait, in place of any that is still open.
  void switch_out(const ThreadEvent& event, Marker reason);
  // For a trace that gives the reason after the switch out.
  void note_preempted(ThreadId thread) { state_of(thread).reason = Marker::preempted; }
  // Returns the length of the wait, or zero if none was open. A time before the switch out ends nothing, since events
  // can arrive out of order.
  Nanos end_wait(ThreadId thread, Nanos time);
  // Ends the thread's running time, and forgets any open wait: what follows an exit is no wait.
  void stop_tracking(ThreadId thread, Nanos time);

  // `interval` is the time between samples. It bounds the running time where a switch out was lost.
  void switch_in(const ThreadEvent& event, Nanos interval);
  void sample(const ThreadEvent& event, Nanos interval);

  // Takes in the samples that this metric has so far.
  void copy_cpu_time(MetricId cpu) { context_.tracks.copy_runs(cpu, wall_); }
  // Gives each thread that is still running one more interval.
  void finish();

 private:
  enum class Phase : std::uint8_t { unknown, running, waiting };
  struct State {
    Phase phase = Phase::unknown;
    ThreadEvent since{};
    Nanos interval = 0;
    Marker reason = Marker::waiting;
    bool sampled_while_waiting = false;
  };
  State& state_of(ThreadId thread) {
    if (index_of(thread) >= states_.size()) states_.resize(index_of(thread) + std::size_t{1});
    return states_[index_of(thread)];
  }
  void add_running_time(const State& state, Nanos length);

  ReadContext& context_;
  MetricId wall_;
  AddressStacks* addresses_;
  FrameId waiting_;
  FrameId preempted_;
  std::vector<State> states_;  // by thread
};

}  // namespace t2s
