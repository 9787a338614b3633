// Finds the waits in perf's context switches, for the metric `wall`. One switch can show up to three times, in this
// order:
//
//   sched:sched_switch        a sample of the tracepoint: the stack, the thread's state, and the next thread
//   context-switches          a sample of the software event: the stack alone
//   PERF_RECORD_SWITCH OUT    a side record: whether the thread was preempted
//
// -F makes the kernel skip samples, but every switch has its record. A wait starts at the first of the three and ends
// at the thread's PERF_RECORD_SWITCH IN. Without records it ends at a switch to the thread or at the thread's next
// sample, and only the tracepoint starts one.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "event_weights.hpp"
#include "header.hpp"
#include "thread_reader.hpp"
#include "trace2speedscope/readers/wall_time.hpp"

namespace t2s::perf {

class Waits {
 public:
  // The stacks are those of `addresses` if it is given, and else those of the context's source.
  Waits(ReadContext& context, ThreadReader& threads, const EventWeights& weights, AddressStacks* addresses);

  // `traced` is null unless this is a sample of sched:sched_switch that has its payload.
  void add_sample(const Header& header, const ThreadEvent& event, const TracedSwitch* traced);
  // The idle task has no waits, but it switches to other threads.
  void note_next_thread(const TracedSwitch* traced, Nanos time);
  void add_switch_record(const Header& header, Nanos time, SwitchKind kind);
  void add_exit_record(const Header& header, Nanos time);
  // Call this after EventWeights::finish().
  void finish();

 private:
  // How much of its latest switch out a thread has shown.
  enum class Phase : std::uint8_t {
    running,
    traced,              // the tracepoint's sample
    traced_and_counted,  // both samples
    counted,             // the software event's sample, which is no wait until the record comes
    recorded,            // a sample and the record
    recorded_only,       // the record alone, so that the wait has no stack
    exited,
  };
  struct State {
    Phase phase = Phase::running;
    std::optional<Nanos> running_since{};
    Nanos stopped_at = 0;
  };

  State& state_of(ThreadId thread);
  void add_traced_switch(const Header& header, ThreadEvent event, const TracedSwitch* traced);
  void add_counted_switch(const ThreadEvent& event);
  void add_switch_out_record(ThreadEvent event, bool preempted);
  void note_running(const ThreadEvent& event);
  void note_stopped(const ThreadEvent& event, Phase phase);
  StackId no_stack();
  void warn_of_gaps();

  ReadContext& context_;
  ThreadReader& threads_;
  const EventWeights& weights_;
  AddressStacks* addresses_;
  MetricId wall_;
  WallTime wall_time_;
  std::vector<State> states_;  // by thread
  // The tracepoint has the kernel's own tids, which differ from those of the headers inside a container.
  PairMap<std::optional<ThreadId>> by_traced_tid_;
  // Where a recording turns out to have no clock, the times between its switch records stand for the CPU time.
  std::vector<Sample> running_times_;
  std::optional<StackId> no_stack_;
  bool has_traced_switches_ = false;
  bool skips_switches_ = false;
  bool has_switch_records_ = false;
  std::uint64_t waits_ = 0;
  std::uint64_t waits_without_stack_ = 0;
};

}  // namespace t2s::perf
