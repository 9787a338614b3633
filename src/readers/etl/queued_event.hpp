#pragma once

#include <cstdint>

#include "stack_fragments.hpp"

namespace t2s::etl {

// What is kept of an event while its stack is still to come. A trace with stack keys may keep millions of these.
struct QueuedEvent {
  enum class Kind : std::uint8_t {
    cpu_sample,
    counter_sample,
    runtime_event,  // counts toward a metric of the .NET runtime
    task_event,
    switch_in,
    // These three take a thread off its CPU. They have no stack, since the stack of a switch is the incoming thread's.
    wait,
    preemption,
    exit,
  };

  Kind kind = Kind::cpu_sample;
  std::uint16_t cpu = 0;
  std::uint16_t counter = 0;  // the number of a counter sample's source
  std::uint64_t ticks = 0;
  std::uint64_t value = 0;  // a sample's address, or the index that SampleMaker::keep() gave to an event
  FragmentId kernel_half = FragmentId::none;
  FragmentId user_half = FragmentId::none;

  [[nodiscard]] bool can_have_stack() const { return kind < Kind::wait; }
};
static_assert(sizeof(QueuedEvent) == 32);

}  // namespace t2s::etl
