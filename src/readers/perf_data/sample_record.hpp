// Decodes a sample, and the ids and time that end each of the kernel's other records. All views are into the record.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "event_table.hpp"
#include "readers/perf/header.hpp"

namespace t2s::perf {

struct SampleRecord {
  Header header;  // with neither the thread's name nor the event's
  CpuMode mode = CpuMode::unknown;
  std::optional<std::uint64_t> ip;
  // Where one event samples for its whole group: a value, an id and perhaps a count of lost samples for each member.
  std::string_view counters;
  std::string_view call_chain;  // 64-bit addresses from the leaf outwards, with marks of the CPU's mode among them
  std::string_view raw;         // a tracepoint's payload
  // One 64-bit value for each bit of EventAttribute::user_registers. A thread of the kernel has none.
  std::string_view user_registers;
  bool is_32_bit_process = false;
  std::string_view user_stack;  // from the stack pointer upwards
};

SampleRecord read_sample(const Record& record, const EventAttribute& event);
// The header is empty if the event adds nothing to its side records.
Header read_side_header(const Record& record, const EventAttribute& event);
// The time of either kind of record, or 0.
std::uint64_t time_of(const Record& record, const EventAttribute& event);

struct CounterValue {
  std::uint64_t value = 0;
  std::uint64_t id = 0;
};
// Takes the next value from SampleRecord::counters.
CounterValue read_counter(ByteCursor& counters, const EventAttribute& event);

}  // namespace t2s::perf
