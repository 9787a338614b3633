// Turns events whose stacks are finished into samples of the model.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "profile_sources.hpp"
#include "queued_event.hpp"
#include "readers/clr/metrics.hpp"
#include "readers/clr/runtime_events.hpp"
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
  std::size_t keep(clr::MetricEvent event);
  void read_types(ByteCursor payload, ProcessId process) { metrics_.read_types(payload, process); }
  clr::RuntimeEvents& activities() { return activities_; }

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
  void add_cpu_sample(const QueuedEvent& sample, const ThreadEvent& where);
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
  Address truncated_;
  Address no_stack_;
  std::vector<clr::MetricEvent> runtime_events_;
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
