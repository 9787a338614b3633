// Events of the .NET runtime, whose payloads are the same in nettrace and ETL files. The layouts in this folder are
// those of ClrEtwAll.man in dotnet/runtime.
#pragma once

#include <cstdint>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/ids.hpp"

namespace t2s::clr {

// The runtime's provider logs what happens, and the rundown's lists what exists. Each numbers its events by itself:
// 153 is the unload of a module in the first, and a module that is present in the second.
enum class Provider : std::uint8_t { runtime, rundown };

// The ids of the events that we read.
namespace runtime_event {
constexpr std::uint32_t allocation_tick = 10;
constexpr std::uint32_t bulk_type = 15;
constexpr std::uint32_t sampled_object_high = 20;
constexpr std::uint32_t sampled_object_low = 32;
constexpr std::uint32_t exception_thrown = 80;
constexpr std::uint32_t contention_start = 81;
constexpr std::uint32_t stack_walk = 82;
constexpr std::uint32_t contention_stop = 91;
constexpr std::uint32_t method_load = 143;
constexpr std::uint32_t method_unload = 144;
constexpr std::uint32_t module_load = 152;
constexpr std::uint32_t module_unload = 153;
constexpr std::uint32_t il_map = 190;
constexpr std::uint32_t allocation_sampled = 303;
// Version 2 of the runtime, which serves .NET Framework 2.0 to 3.5, has no provider for its rundown.
constexpr std::uint32_t method_at_start = 139;
constexpr std::uint32_t method_at_end = 140;
constexpr std::uint32_t module_at_start = 149;
constexpr std::uint32_t module_at_end = 150;
}  // namespace runtime_event

namespace rundown_event {
constexpr std::uint32_t method_at_start = 143;
constexpr std::uint32_t method_at_end = 144;
constexpr std::uint32_t end_rundown_complete = 146;
constexpr std::uint32_t end_rundown_begins = 148;
constexpr std::uint32_t il_map_at_start = 149;
constexpr std::uint32_t il_map_at_end = 150;
constexpr std::uint32_t module_at_start = 153;
constexpr std::uint32_t module_at_end = 154;
}  // namespace rundown_event

// Both providers have this one.
constexpr std::uint32_t runtime_information_event = 187;

struct Event {
  Provider provider;
  std::uint32_t id;
  Nanos time;
  std::size_t pointer_size;
  ByteCursor payload;
};

}  // namespace t2s::clr
