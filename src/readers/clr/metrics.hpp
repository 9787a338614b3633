// Turns the runtime's events into samples of the metrics alloc, exceptions and contention.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "metric_event.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::clr {

// What the container says of an event. `cpu` and `code_changed` are passed on to TrackBuilder::add().
struct EventOrigin {
  ThreadId thread{};
  AddressStackId stack = AddressStackId::root;
  std::optional<std::uint32_t> cpu{};
  Nanos code_changed = INT64_MIN;
};

class Metrics {
 public:
  Metrics(ReadContext& context, AddressStacks& stacks);

  void add(const MetricEvent& event, const EventOrigin& origin);
  void read_types(ByteCursor payload, ProcessId process);
  // The thread was doing something other than waiting for a lock, at that time or later.
  void note_activity(ThreadId thread, Nanos time);
  // A thread that waits for a lock may wake and spin, so it takes many CPU samples to show that the wait is over.
  void note_cpu_sample(ThreadId thread, Nanos time) {
    if (saw_wait_) count_cpu_sample(thread, time);
  }
  void finish();

 private:
  struct LockWait {
    Nanos start = 0;
    EventOrigin origin;
    std::uint32_t cpu_samples = 0;
  };
  struct ThreadState {
    std::optional<LockWait> wait;
    Nanos last_active = INT64_MIN;
    bool has_allocation_events = false;
  };
  struct SampledObject {
    Nanos time;
    Weight bytes;
    std::uint64_t type_id;
    EventOrigin origin;
  };

  ThreadState& state_of(ThreadId thread) { return threads_[{index_of(thread), 0}]; }
  void add_sample(MetricId metric, Nanos time, Weight weight, const EventOrigin& origin, std::string_view type = {});
  void end_wait(const MetricEvent& stop, const EventOrigin& origin);
  void count_cpu_sample(ThreadId thread, Nanos time);
  void add_sampled_objects();
  void add_open_waits();

  ReadContext& context_;
  AddressStacks& stacks_;
  MetricId allocations_;
  MetricId exceptions_;
  MetricId contention_;
  PairMap<ThreadState> threads_;
  std::vector<SampledObject> sampled_objects_;
  PairMap<std::string> type_names_;  // by process and id
  bool saw_wait_ = false;
  std::uint64_t abandoned_waits_ = 0;
};

}  // namespace t2s::clr
