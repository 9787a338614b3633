// The kernel's events that we read, by group and opcode.
#pragma once

#include "event.hpp"

namespace t2s::etl {

// "Alive" events list what existed when the recording began or ended; their own times mean nothing.
enum KernelEvent : std::uint16_t {
  process_start = kernel_id(3, 1),
  process_end = kernel_id(3, 2),
  process_alive_at_start = kernel_id(3, 3),
  process_alive_at_end = kernel_id(3, 4),
  process_image_load = kernel_id(3, 10),
  thread_start = kernel_id(5, 1),
  thread_end = kernel_id(5, 2),
  thread_alive_at_start = kernel_id(5, 3),
  thread_alive_at_end = kernel_id(5, 4),
  context_switch = kernel_id(5, 36),
  compact_switches = kernel_id(5, 37),
  thread_name = kernel_id(5, 72),
  cpu_sample = kernel_id(15, 46),
  interval_changed = kernel_id(15, 72),
  interval_at_start = kernel_id(15, 73),
  interval_at_end = kernel_id(15, 74),
  image_unload = kernel_id(20, 2),
  image_alive_at_start = kernel_id(20, 3),
  image_alive_at_end = kernel_id(20, 4),
  image_load = kernel_id(20, 10),
  stack_piece = kernel_id(24, 32),
  key_evicted = kernel_id(24, 35),
  key_at_end = kernel_id(24, 36),
  kernel_stack_key = kernel_id(24, 37),
  user_stack_key = kernel_id(24, 38),
};

}  // namespace t2s::etl
