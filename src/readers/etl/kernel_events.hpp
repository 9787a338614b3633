// The kernel's events that we read, by group and opcode.
#pragma once

#include <cstdint>

namespace t2s::etl {

// Every CPU has an idle thread, and they all share these ids.
constexpr std::uint32_t idle_pid = 0;
constexpr std::uint32_t idle_tid = 0;
constexpr std::uint32_t system_pid = 4;

constexpr bool runs_only_in_kernel(std::int64_t pid) { return pid == idle_pid || pid == system_pid; }

enum KernelGroup : std::uint8_t {
  process_group = 3,
  thread_group = 5,
  profile_group = 15,
  image_group = 20,
  stack_group = 24,
};

// This is the form of Event::id for the kernel's events.
constexpr std::uint16_t kernel_id(unsigned group, unsigned opcode) {
  return static_cast<std::uint16_t>(group << 8 | opcode);
}

constexpr bool is_in_a_group_that_we_read(std::uint16_t id) {
  const int group = id >> 8;
  return group == stack_group || group == profile_group || group == thread_group || group == process_group ||
         group == image_group;
}

// "Alive" events list what existed when the recording began or ended; their own times mean nothing.
enum KernelEvent : std::uint16_t {
  process_start = kernel_id(process_group, 1),
  process_end = kernel_id(process_group, 2),
  process_alive_at_start = kernel_id(process_group, 3),
  process_alive_at_end = kernel_id(process_group, 4),
  process_image_load = kernel_id(process_group, 10),
  thread_start = kernel_id(thread_group, 1),
  thread_end = kernel_id(thread_group, 2),
  thread_alive_at_start = kernel_id(thread_group, 3),
  thread_alive_at_end = kernel_id(thread_group, 4),
  context_switch = kernel_id(thread_group, 36),
  compact_switches = kernel_id(thread_group, 37),
  thread_name = kernel_id(thread_group, 72),
  cpu_sample = kernel_id(profile_group, 46),
  counter_sample = kernel_id(profile_group, 47),
  interval_changed = kernel_id(profile_group, 72),
  interval_at_start = kernel_id(profile_group, 73),
  interval_at_end = kernel_id(profile_group, 74),
  image_unload = kernel_id(image_group, 2),
  image_alive_at_start = kernel_id(image_group, 3),
  image_alive_at_end = kernel_id(image_group, 4),
  image_load = kernel_id(image_group, 10),
  stack_walk = kernel_id(stack_group, 32),
  key_evicted = kernel_id(stack_group, 35),
  key_at_end = kernel_id(stack_group, 36),
  kernel_stack_key = kernel_id(stack_group, 37),
  user_stack_key = kernel_id(stack_group, 38),
};

}  // namespace t2s::etl
