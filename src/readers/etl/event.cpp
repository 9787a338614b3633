#include "event.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "readers/clr/event.hpp"

namespace t2s::etl {
namespace {

using namespace std::string_view_literals;

// GUIDs as they are stored.
constexpr std::size_t guid_bytes = 16;
constexpr std::string_view image_identity_class = "\xD7\x75\xE6\xB3\x54\x25\x18\x4F\x83\x0B\x27\x62\x73\x25\x60\xDE"sv;
constexpr std::string_view clr_method_class = "\x1A\xF6\x44\x30\xB0\x99\x21\x4C\xB2\x03\xD3\x94\x23\xC7\x3B\x00"sv;
constexpr std::string_view clr_loader_class = "\xDA\x92\x07\xD0\xB7\x07\xF5\x40\x97\xEB\x5D\x97\x4E\x05\x47\x40"sv;
constexpr std::string_view clr_runtime_provider = "\x23\x0D\x3C\xE1\xBC\xCC\x12\x4E\x93\x1B\xD9\xCC\x2E\xEE\x27\xE4"sv;
constexpr std::string_view clr_rundown_provider = "\x1C\x02\x69\xA6\x50\xC4\x09\x46\xA0\x35\x5A\xF5\x9A\xF4\xDF\x18"sv;
constexpr std::string_view jscript_provider = "\x41\x77\x27\x57\x38\x36\x4B\x4A\xBD\xBA\x0A\xC6\xE4\x5D\xA5\x6C"sv;

// Version 2 of the .NET runtime logs under classic headers, with a class and an opcode in place of an event's id.
struct ClassicClrEvent {
  std::string_view event_class;
  std::uint8_t opcode;
  std::uint32_t id;
};
constexpr std::array<ClassicClrEvent, 8> classic_clr_events{{
    {clr_method_class, 37, clr::runtime_event::method_load},
    {clr_method_class, 38, clr::runtime_event::method_unload},
    {clr_method_class, 39, clr::runtime_event::method_at_start},
    {clr_method_class, 40, clr::runtime_event::method_at_end},
    {clr_loader_class, 33, clr::runtime_event::module_load},
    {clr_loader_class, 34, clr::runtime_event::module_unload},
    {clr_loader_class, 35, clr::runtime_event::module_at_start},
    {clr_loader_class, 36, clr::runtime_event::module_at_end},
}};

// Every header but perfinfo has these.
namespace common_layout {
constexpr std::size_t tid = 8;     // u32
constexpr std::size_t pid = 12;    // u32
constexpr std::size_t ticks = 16;  // u64
}  // namespace common_layout

// The kernel's three headers: system, compact and perfinfo.
namespace kernel_layout {
constexpr std::size_t version = 0;  // u16: the version in its low byte, and counts of extra values in its high byte
constexpr std::size_t id = 6;       // the opcode, and then the group
constexpr std::size_t perfinfo_ticks = 8;
constexpr std::size_t perfinfo_size = 16;
constexpr std::size_t compact_size = 24;
constexpr std::size_t system_size = 32;
}  // namespace kernel_layout

namespace classic_layout {
constexpr std::size_t opcode = 4;  // u8
constexpr std::size_t event_class = 24;
constexpr std::size_t size = 48;
}  // namespace classic_layout

namespace modern_layout {
constexpr std::size_t flags = 4;  // u16; the lowest bit says that items come before the payload
constexpr std::size_t provider = 24;
constexpr std::size_t id = 40;      // u16
constexpr std::size_t opcode = 45;  // u8
constexpr std::size_t activity = 64;
constexpr std::size_t size = 80;
}  // namespace modern_layout

// An item starts with its own u16 size.
namespace item_layout {
constexpr std::size_t kind = 2;       // u16
constexpr std::size_t flags = 4;      // u16; the lowest bit says that another item follows
constexpr std::size_t data_size = 6;  // u16
constexpr std::size_t data = 8;
constexpr std::size_t addresses_in_stack_data = 8;
}  // namespace item_layout

enum class Family : std::uint8_t { unknown, system, compact, perfinfo, classic, modern, skipped };

struct HeaderType {
  Family family = Family::unknown;
  std::uint8_t pointer_size = 8;
};

// The third byte of a header is its type, and the fourth a marker.
HeaderType header_type(std::uint32_t first_word) {
  constexpr std::uint32_t message_marker = 0x90;
  constexpr std::uint32_t event_marker_bits = 0xC0;
  static constexpr auto types = [] {
    std::array<HeaderType, 256> table{};
    table[1] = {Family::system, 4};
    table[2] = {Family::system, 8};
    table[3] = {Family::compact, 4};
    table[4] = {Family::compact, 8};
    table[16] = {Family::perfinfo, 4};
    table[17] = {Family::perfinfo, 8};
    table[10] = {Family::classic, 4};
    table[20] = {Family::classic, 8};
    table[18] = {Family::modern, 4};
    table[19] = {Family::modern, 8};
    table[11] = table[21] = {Family::skipped};
    return table;
  }();
  const std::uint32_t marker = first_word >> 24;
  if (marker == message_marker) return {Family::skipped};
  return (marker & event_marker_bits) == event_marker_bits ? types[(first_word >> 16) & 0xFF] : HeaderType{};
}

void read_thread_and_time(const ByteCursor& bytes, Event& event) {
  event.tid = bytes.at(common_layout::tid).u32();
  event.pid = bytes.at(common_layout::pid).u32();
  event.ticks = bytes.at(common_layout::ticks).u64();
}

// These two leave `bytes` at the payload.
void read_kernel_header(ByteCursor& bytes, Family family, Event& event) {
  const std::uint16_t version = bytes.at(kernel_layout::version).u16();
  event.source = Source::kernel;
  event.version = static_cast<std::uint8_t>(version);
  event.id = bytes.at(kernel_layout::id).u16();
  std::size_t header_size = kernel_layout::perfinfo_size;
  if (family == Family::perfinfo) {
    event.ticks = bytes.at(kernel_layout::perfinfo_ticks).u64();
  } else {
    read_thread_and_time(bytes, event);
    header_size = family == Family::system ? kernel_layout::system_size : kernel_layout::compact_size;
  }
  // Up to seven hardware counters and one further value may come before the payload.
  const std::size_t extra_values = ((version >> 8) & 7U) + (version >> 15);
  bytes.skip(header_size + extra_values * sizeof(std::uint64_t));
}

void read_classic_header(ByteCursor& bytes, Event& event) {
  const std::uint8_t opcode = bytes.at(classic_layout::opcode).u8();
  const std::string_view event_class = bytes.at(classic_layout::event_class).bytes(guid_bytes);
  event.id = opcode;
  read_thread_and_time(bytes, event);
  if (event_class == image_identity_class) event.source = Source::image_identity;
  for (const ClassicClrEvent& known : classic_clr_events) {
    if (known.opcode != opcode || known.event_class != event_class) continue;
    event.source = Source::clr_runtime;
    event.id = static_cast<std::uint16_t>(known.id);
  }
  bytes.skip(classic_layout::size);
}

Source source_of(std::string_view provider) {
  if (provider == clr_runtime_provider) return Source::clr_runtime;
  if (provider == clr_rundown_provider) return Source::clr_rundown;
  return provider == jscript_provider ? Source::jscript : Source::provider;
}

// Few events have a use for the rest of this header, so it stays in front of the payload.
void read_start_of_modern_header(const ByteCursor& bytes, Event& event) {
  read_thread_and_time(bytes, event);
  event.source = source_of(bytes.at(modern_layout::provider).bytes(guid_bytes));
  event.starts_with_modern_header = true;
  if (event.source == Source::provider) return;
  event.id = bytes.at(modern_layout::id).u16();
  // Damage in the header of an event that we always read casts doubt on the rest of its buffer, so it must show here.
  Event copy = event;
  copy.payload = bytes;
  read_modern_header(copy);
}

}  // namespace

ModernHeader read_modern_header(Event& event) {
  enum Item : std::uint8_t { related_activity = 1, stack_32 = 5, stack_64 = 6, schema = 11, provider_traits = 12 };
  ModernHeader header;
  if (!std::exchange(event.starts_with_modern_header, false)) return header;
  ByteCursor& bytes = event.payload;
  header.provider = bytes.at(modern_layout::provider).bytes(guid_bytes);
  header.opcode = bytes.at(modern_layout::opcode).u8();
  event.id = bytes.at(modern_layout::id).u16();
  header.activity = bytes.at(modern_layout::activity).bytes(guid_bytes);
  bool more_items = (bytes.at(modern_layout::flags).u16() & 1) != 0;
  bytes.skip(modern_layout::size);
  while (more_items) {
    const ByteCursor item = bytes.take(ByteCursor(bytes).u16());
    const std::uint16_t kind = item.at(item_layout::kind).u16();
    more_items = (item.at(item_layout::flags).u16() & 1) != 0;
    const auto data = [&] { return item.at(item_layout::data).take(item.at(item_layout::data_size).u16()); };
    if (kind == stack_32 || kind == stack_64) {
      header.stack = data().at(item_layout::addresses_in_stack_data);
      header.stack_pointer_size = kind == stack_32 ? 4 : 8;
    }
    if (event.source != Source::provider) continue;
    if (kind == related_activity) header.related_activity = data().bytes(guid_bytes);
    if (kind == schema) header.schema = data();
    if (kind == provider_traits) header.provider_traits = data();
  }
  return header;
}

bool read_event(ByteCursor& area, Event& event) {
  constexpr std::size_t alignment = 8;
  constexpr std::uint32_t end_mark = UINT32_MAX;
  if (area.left() < alignment) return false;
  const std::uint64_t start = ByteCursor(area).u64();
  const auto first_word = static_cast<std::uint32_t>(start);
  if (first_word == end_mark) return false;
  const HeaderType type = header_type(first_word);
  if (type.family == Family::unknown) area.fail("an event has an unknown type of header");
  // The kernel's headers have the event's size in their second word, and the others in their first.
  const bool from_kernel = type.family <= Family::perfinfo;
  const auto size = static_cast<std::uint16_t>(from_kernel ? start >> 32 : start);
  if (size < alignment) area.fail("an event is shorter than its header");

  ByteCursor bytes = area.take(size);
  const std::size_t padding = (alignment - size % alignment) % alignment;
  area.skip(std::min(padding, area.left()));
  event.source = Source::other;
  event.starts_with_modern_header = false;
  event.pointer_size = type.pointer_size;
  if (from_kernel) read_kernel_header(bytes, type.family, event);
  if (type.family == Family::classic) read_classic_header(bytes, event);
  if (type.family == Family::modern) read_start_of_modern_header(bytes.remainder(), event);
  event.payload = bytes.remainder();
  return true;
}

std::optional<std::uint64_t> first_ticks(std::string_view area) {
  if (area.size() < bytes_for_first_ticks) return std::nullopt;
  const Family family = header_type(ByteCursor(area).u32()).family;
  if (family == Family::unknown || family == Family::skipped) return std::nullopt;
  return ByteCursor(area).at(family == Family::perfinfo ? kernel_layout::perfinfo_ticks : common_layout::ticks).u64();
}

}  // namespace t2s::etl
