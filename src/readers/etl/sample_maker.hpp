// Turns events whose stacks are finished into samples of the model.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "profile_sources.hpp"
#include "queued_event.hpp"
#include "readers/clr/metrics.hpp"
#include "readers/clr/runtime_events.hpp"
#include "readers/tasks/async_work.hpp"
#include "stack_fragments.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/readers/wall_time.hpp"

namespace t2s::etl {

class SampleMaker {
 public:
  SampleMaker(ReadContext& context, AddressStacks& stacks, StackFragments& fragments, const ProfileSources& sources,
              TickClock clock);

  // Events reach add() late, and one thread at a time. These two are told at once, in the order of the trace.
  void note_code_change(Nanos time);
  void note_switch(std::uint64_t ticks);
  // Keeps the content of a runtime event until add() gets to it, and returns its index for QueuedEvent::value.
  std::size_t keep(clr::MetricEvent event, tasks::ActivityId activity);
  std::size_t keep(const tasks::TaskEvent& event, ThreadId thread);
  void read_types(ByteCursor payload, ProcessId process) { metrics_.read_types(payload, process); }
  clr::RuntimeEvents& activities() { return activities_; }
  tasks::AsyncWork& async_work() { return async_work_; }
  // Whether the thread's process has had task events. Then add() needs the events of all its threads in one order.
  [[nodiscard]] bool has_tasks(ThreadId thread) const;
  [[nodiscard]] std::size_t waiting_task_events() const { return task_events_.size() - free_task_slots_.size(); }

  // False while the weight of this thread's events depends on something that the trace may yet say. At the end of the
  // trace, add() takes them regardless.
  [[nodiscard]] bool is_ready_for(ThreadId thread) const;
  void add(ThreadId thread, std::span<const QueuedEvent> events);
  void finish();

  [[nodiscard]] std::uint64_t samples() const { return samples_; }

 private:
  [[nodiscard]] bool is_idle(ThreadId thread) const;
  AddressStackId stack_of_sample(const QueuedEvent& sample);
  AddressStackId stack_of_other(const QueuedEvent& event);
  AddressStackId logical_stack(const QueuedEvent& event, ThreadId thread, Nanos time, AddressStackId stack);
  void add_cpu_sample(const QueuedEvent& sample, ThreadId thread, Nanos time, StackId stack, Nanos code_changed);
  void add_other(const QueuedEvent& event, const ThreadEvent& where);
  MetricId metric_of_counter(std::uint16_t counter);
  void name_counters();

  ReadContext& context_;
  AddressStacks& stacks_;
  StackFragments& fragments_;
  const ProfileSources& sources_;
  TickClock clock_;
  MetricId cpu_;
  MetricId wall_;
  std::map<std::uint16_t, MetricId> counters_;
  WallTime wall_time_;
  clr::Metrics metrics_;
  clr::RuntimeEvents activities_;
  tasks::AsyncWork async_work_;
  Address truncated_;
  Address no_stack_;
  std::vector<std::pair<clr::MetricEvent, tasks::ActivityId>> runtime_events_;
  std::vector<tasks::TaskEvent> task_events_;
  std::vector<std::size_t> free_task_slots_;
  std::vector<bool> has_tasks_;                                // by process
  std::map<ThreadId, std::pair<Nanos, Marker>> switched_out_;  // when and why, for the threads that have tasks
  std::vector<Nanos> code_changes_{INT64_MIN};
  bool saw_switches_ = false;
  // If the switches begin late, the wall time before these ticks is the CPU time of the samples.
  std::uint64_t first_switch_ticks_ = 0;

  std::uint64_t samples_ = 0;
  std::uint64_t stackless_samples_ = 0;
  std::uint64_t samples_with_undefined_keys_ = 0;
  std::uint64_t impossible_times_ = 0;
};

}  // namespace t2s::etl
