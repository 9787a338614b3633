// The headers of ETW events. Microsoft does not document them; the layouts are those that real files show, and that
// TraceEvent's parsers and the snail-server reader agree on.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::etl {

// The sources of events that we read.
enum class Source : std::uint8_t {
  other,
  kernel,
  image_identity,
  clr_runtime,
  clr_rundown,
  jscript,
  provider,  // any other with a modern header
};

struct Event {
  Source source = Source::other;
  bool starts_with_modern_header = false;  // which read_modern_header() takes off the payload
  std::uint16_t id = 0;                    // a kernel_id(), an opcode or an event id, as the source has it
  std::uint8_t version = 0;
  std::uint8_t pointer_size = 8;
  std::uint16_t cpu = 0;
  // These two are the ids of whoever caused the event. Kernel events have the ones that matter in their payload.
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint64_t ticks = 0;
  ByteCursor payload{{}};
};

// Reads the next event of a buffer's event area, or returns false at its end. Throws at a header that is damaged.
bool read_event(ByteCursor& area, Event& event);

// What else a modern header says. The GUIDs have 16 bytes, and an item that the event lacks is empty.
struct ModernHeader {
  std::string_view provider;
  std::string_view activity;
  std::string_view related_activity;
  std::uint8_t opcode = 0;
  // A stack that the event carries itself, leaf first.
  ByteCursor stack{{}};
  std::uint8_t stack_pointer_size = 8;
  // A TraceLogging event describes itself in these two.
  ByteCursor schema{{}};
  ByteCursor provider_traits{{}};
};
// Leaves the event's payload after the header, and throws if that is damaged. It is empty for an event that has none.
ModernHeader read_modern_header(Event& event);

// The time of an area's first event, for which this many bytes of it are enough.
constexpr std::size_t bytes_for_first_ticks = 24;
std::optional<std::uint64_t> first_ticks(std::string_view area);

}  // namespace t2s::etl
