#include "event.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace t2s::etl {
namespace {

using namespace std::string_view_literals;

// GUIDs as they are stored.
constexpr std::string_view image_identity_class = "\xD7\x75\xE6\xB3\x54\x25\x18\x4F\x83\x0B\x27\x62\x73\x25\x60\xDE"sv;
constexpr std::string_view clr_runtime_provider = "\x23\x0D\x3C\xE1\xBC\xCC\x12\x4E\x93\x1B\xD9\xCC\x2E\xEE\x27\xE4"sv;
constexpr std::string_view clr_rundown_provider = "\x1C\x02\x69\xA6\x50\xC4\x09\x46\xA0\x35\x5A\xF5\x9A\xF4\xDF\x18"sv;

enum class Family : std::uint8_t { unknown, system, compact, perfinfo, classic, modern, skipped };

struct HeaderType {
  Family family = Family::unknown;
  std::uint8_t pointer_size = 8;
};

HeaderType header_type(std::uint32_t first_word) {
  constexpr std::uint32_t message_marker = 0x90;
  const std::uint32_t marker = first_word >> 24;
  if (marker == message_marker) return {Family::skipped};
  if ((marker & 0xC0) != 0xC0) return {};
  switch ((first_word >> 16) & 0xFF) {
    case 1: return {Family::system, 4};
    case 2: return {Family::system, 8};
    case 3: return {Family::compact, 4};
    case 4: return {Family::compact, 8};
    case 16: return {Family::perfinfo, 4};
    case 17: return {Family::perfinfo, 8};
    case 10: return {Family::classic, 4};
    case 20: return {Family::classic, 8};
    case 18: return {Family::modern, 4};
    case 19: return {Family::modern, 8};
    case 11:
    case 21: return {Family::skipped};
    default: return {};
  }
}

void read_thread_and_time(ByteCursor& bytes, Event& event) {
  event.tid = bytes.u32();
  event.pid = bytes.u32();
  event.ticks = bytes.u64();
}

void read_kernel_header(ByteCursor& bytes, Family family, Event& event) {
  const std::uint16_t version = bytes.u16();
  event.source = Source::kernel;
  event.version = static_cast<std::uint8_t>(version);
  event.id = bytes.skip(4).u16();
  if (family == Family::perfinfo) {
    event.ticks = bytes.u64();
  } else {
    read_thread_and_time(bytes, event);
  }
  // Hardware counters and one further value may come before the payload.
  const std::size_t extra_words = ((version >> 8) & 7U) + (version >> 15) + (family == Family::system ? 1U : 0U);
  bytes.skip(extra_words * 8);
}

void read_classic_header(ByteCursor& bytes, Event& event) {
  event.id = bytes.skip(4).u8();
  read_thread_and_time(bytes.skip(3), event);
  if (bytes.bytes(16) == image_identity_class) event.source = Source::image_identity;
  bytes.skip(8);
}

void read_modern_header(ByteCursor& bytes, Event& event) {
  constexpr std::uint16_t stack_of_32_bits = 5;
  constexpr std::uint16_t stack_of_64_bits = 6;
  bool more_items = (bytes.skip(4).u16() & 1) != 0;
  read_thread_and_time(bytes.skip(2), event);
  const std::string_view provider = bytes.bytes(16);
  if (provider != clr_runtime_provider && provider != clr_rundown_provider) return;
  event.source = provider == clr_runtime_provider ? Source::clr_runtime : Source::clr_rundown;
  event.id = bytes.u16();
  event.stack = ByteCursor({});
  bytes.skip(38);
  while (more_items) {
    ByteCursor item = bytes.take(ByteCursor(bytes).u16());
    const std::uint16_t kind = item.skip(2).u16();
    more_items = (item.u16() & 1) != 0;
    if (kind != stack_of_32_bits && kind != stack_of_64_bits) continue;
    event.stack = item.take(item.u16()).skip(8);
    event.stack_pointer_size = kind == stack_of_32_bits ? 4 : 8;
  }
}

}  // namespace

bool read_event(ByteCursor& area, Event& event) {
  constexpr std::size_t smallest_event = 8;
  if (area.left() < smallest_event) return false;
  const std::uint64_t start = ByteCursor(area).u64();
  const auto first_word = static_cast<std::uint32_t>(start);
  if (first_word == UINT32_MAX) return false;
  const HeaderType type = header_type(first_word);
  if (type.family == Family::unknown) area.fail("an event has an unknown type of header");
  const bool from_kernel = type.family <= Family::perfinfo;
  const auto size = static_cast<std::uint16_t>(from_kernel ? start >> 32 : start);
  if (size < smallest_event) area.fail("an event is shorter than its header");

  ByteCursor bytes = area.take(size);
  area.skip(std::min<std::size_t>((8U - size % 8U) % 8U, area.left()));
  event.source = Source::other;
  event.pointer_size = type.pointer_size;
  if (from_kernel) read_kernel_header(bytes, type.family, event);
  if (type.family == Family::classic) read_classic_header(bytes, event);
  if (type.family == Family::modern) read_modern_header(bytes, event);
  event.payload = bytes;
  return true;
}

std::optional<std::uint64_t> first_ticks(std::string_view area) {
  if (area.size() < 24) return std::nullopt;
  const Family family = header_type(ByteCursor(area).u32()).family;
  if (family == Family::unknown || family == Family::skipped) return std::nullopt;
  return ByteCursor(area).skip(family == Family::perfinfo ? 8 : 16).u64();
}

}  // namespace t2s::etl
