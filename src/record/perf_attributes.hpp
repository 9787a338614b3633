// The events that a perf recording opens: what was asked for, less what this kernel has not or does not allow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/record/perf_recorder.hpp"

namespace t2s::record {

// All events have samples of one layout:
//   u64 id | u64 ip | u32 pid, tid | u64 time | u32 cpu, 0 | u64 period | u64 count | u64 call_chain[count]
// and with copied stacks then:
//   u64 abi | u64 registers[] if abi is not 0 | u64 size | char stack[size] | u64 used_size if size is not 0
// Each other record of the kernel's ends in:
//   u32 pid, tid | u64 time | u32 cpu, 0 | u64 id
struct PerfEvent {
  std::string name;        // as perf spells it
  std::string attributes;  // a perf_event_attr
  std::vector<std::uint64_t> ids{};
};

struct EventPlan {
  std::vector<PerfEvent> events;
  // The attributes of an event that never fires, and only owns a buffer.
  std::string buffer_owner;
  std::size_t copied_registers = 0;  // 0 if no stacks are copied
  bool samples_kernel = true;
  bool counts_cycles = false;
};

// CLOCK_MONOTONIC, which is also the clock of jitdump files.
constexpr std::uint32_t perf_clock_id = 1;

constexpr bool is_denied(std::errc error) {
  return error == std::errc::permission_denied || error == std::errc::operation_not_permitted;
}

enum class EventStart : std::uint8_t { at_once, at_exec };

// Throws an error that says what to change if the kernel allows no sampling at all.
EventPlan plan_events(PerfEvents& kernel, const LinuxMachine& machine, const Sampling& sampling, EventStart start);

}  // namespace t2s::record
