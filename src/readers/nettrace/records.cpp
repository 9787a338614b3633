#include "records.hpp"

#include <algorithm>

namespace t2s::nettrace {
namespace {

constexpr std::size_t guid_size = 16;

}  // namespace

RecordReader::RecordReader(ByteCursor content, int version) : content_(content), version_(version) {
  const std::uint16_t header_size = content.u16();
  compressed_ = (content.u16() & 1) != 0;
  if (header_size < content.position()) content.fail("a block's header is too short");
  content_.skip(header_size);
}

// A field that is absent keeps its value from the record before.
void RecordReader::read_compressed() {
  ByteCursor bytes = content_;
  const std::uint8_t flags = bytes.u8();
  const auto has = [flags](unsigned flag) { return (flags & flag) != 0; };
  if (has(0x01)) record_.metadata_id = read_varint32(bytes);
  if (has(0x02)) {
    record_.sequence += read_varint32(bytes);
    record_.capturing_thread = bytes.varint();
    record_.cpu = read_varint32(bytes);
  }
  ++record_.sequence;
  if (has(0x04)) record_.thread = bytes.varint();
  if (has(0x08)) record_.stack_id = read_varint32(bytes);
  record_.ticks += bytes.varint();
  if (version_ >= 6) {
    if (has(0x10)) bytes.varint();
  } else if (has(0x30)) {
    bytes.skip((has(0x10) ? guid_size : 0) + (has(0x20) ? guid_size : 0));
  }
  if (has(0x80)) record_.payload_size = read_varint32(bytes);
  record_.payload = bytes.take(record_.payload_size);
  content_.skip(bytes.position() - content_.position());
}

void RecordReader::read_plain() {
  constexpr std::uint32_t sorted_mark = 0x80000000;
  record_.metadata_id = content_.skip(4).u32() & ~sorted_mark;
  record_.sequence = content_.u32();
  record_.thread = content_.u64();
  record_.capturing_thread = content_.u64();
  record_.cpu = content_.u32();
  record_.stack_id = content_.u32();
  record_.ticks = content_.u64();
  record_.payload_size = content_.skip(version_ >= 6 ? 4 : 2 * guid_size).u32();
  record_.payload = content_.take(record_.payload_size);
  if (version_ < 6) content_.skip(std::min<std::size_t>(-record_.payload_size % 4, content_.left()));
}

EventDefinition read_definition(ByteCursor payload) {
  return {payload.u32(), payload.utf16_string(), payload.u32(), payload.utf16_string()};
}

EventDefinition read_definition_row(ByteCursor row) {
  return {read_varint32(row), std::string(read_text(row)), read_varint32(row), std::string(read_text(row))};
}

}  // namespace t2s::nettrace
