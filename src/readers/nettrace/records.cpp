#include "records.hpp"

#include <algorithm>

namespace t2s::nettrace {
namespace {

// The first byte of a compressed header says which fields follow, in this order.
enum HeaderFlag : std::uint8_t {
  has_metadata_id = 0x01,
  has_capture = 0x02,  // what to add to the sequence number, the capturing thread and the CPU
  has_thread = 0x04,
  has_stack_id = 0x08,
  has_activity = 0x10,  // a GUID, or in version 6 the id of a list of labels
  has_related_activity = 0x20,
  has_payload_size = 0x80,
};

}  // namespace

RecordReader::RecordReader(ByteCursor content, int version) : content_(content), version_(version) {
  const std::uint16_t header_size = content.u16();
  constexpr std::uint16_t compressed_headers = 1;
  compressed_ = (content.u16() & compressed_headers) != 0;
  if (header_size < content.position()) content.fail("a block's header is too short");
  content_.skip(header_size);
}

// A field that is absent keeps its value from the record before.
void RecordReader::read_compressed() {
  ByteCursor bytes = content_;
  const std::uint8_t flags = bytes.u8();
  const auto has = [flags](unsigned flag) { return (flags & flag) != 0; };
  if (has(has_metadata_id)) record_.metadata_id = read_varint32(bytes);
  if (has(has_capture)) {
    record_.sequence += read_varint32(bytes);
    record_.capturing_thread = bytes.varint();
    record_.cpu = read_varint32(bytes);
  }
  ++record_.sequence;
  if (has(has_thread)) record_.thread = bytes.varint();
  if (has(has_stack_id)) record_.stack_id = read_varint32(bytes);
  record_.ticks += bytes.varint();
  if (version_ >= 6) {
    if (has(has_activity)) record_.labels = read_varint32(bytes);
  } else if (has(has_activity | has_related_activity)) {
    if (has(has_activity)) record_.activity = bytes.bytes(guid_size);
    if (has(has_related_activity)) record_.related_activity = bytes.bytes(guid_size);
  }
  if (has(has_payload_size)) record_.payload_size = read_varint32(bytes);
  record_.payload = bytes.take(record_.payload_size);
  content_.skip(bytes.position() - content_.position());
}

void RecordReader::read_plain() {
  constexpr std::uint32_t sorted_mark = 0x80000000;
  content_.u32();  // the size of the record
  record_.metadata_id = content_.u32() & ~sorted_mark;
  record_.sequence = content_.u32();
  record_.thread = content_.u64();
  record_.capturing_thread = content_.u64();
  record_.cpu = content_.u32();
  record_.stack_id = content_.u32();
  record_.ticks = content_.u64();
  if (version_ >= 6) {
    record_.labels = content_.u32();
  } else {
    record_.activity = content_.bytes(guid_size);
    record_.related_activity = content_.bytes(guid_size);
  }
  record_.payload_size = content_.u32();
  record_.payload = content_.take(record_.payload_size);
  if (version_ < 6) content_.skip(std::min(padding_after(record_.payload_size), content_.left()));
}

EventDefinition read_definition(ByteCursor payload) {
  return {payload.u32(), payload.utf16_string(), payload.u32(), payload.utf16_string(), payload};
}

EventDefinition read_definition_row(ByteCursor row) {
  return {read_varint32(row), std::string(read_text(row)), read_varint32(row), std::string(read_text(row)), row};
}

}  // namespace t2s::nettrace
