// The headers of event and metadata records. See NetTraceFormat.md in microsoft/perfview.
#pragma once

#include <cstdint>
#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::nettrace {

constexpr std::size_t guid_size = 16;

struct Record {
  std::uint32_t metadata_id = 0;
  std::uint32_t sequence = 0;
  std::uint64_t capturing_thread = 0;
  std::uint64_t thread = 0;
  std::uint32_t cpu = 0;
  std::uint32_t stack_id = 0;
  std::uint64_t ticks = 0;
  // Two GUIDs, each empty if it was never given. Version 6 has them in a list of labels.
  std::string_view activity;
  std::string_view related_activity;
  std::uint32_t labels = 0;
  std::uint32_t payload_size = 0;
  ByteCursor payload{{}};
};

// Walks the content of an event block, or of a metadata block before version 6.
class RecordReader {
 public:
  RecordReader(ByteCursor content, int version);

  // The record lasts until the next call; null at the end of the block.
  const Record* next() {
    if (content_.at_end()) return nullptr;
    compressed_ ? read_compressed() : read_plain();
    return &record_;
  }

 private:
  void read_compressed();
  void read_plain();

  ByteCursor content_;
  int version_;
  bool compressed_ = false;
  Record record_;
};

struct EventDefinition {
  std::uint32_t metadata_id = 0;
  std::string provider;
  std::uint32_t event_id = 0;
  std::string name;
  ByteCursor rest{{}};  // the descriptions of its fields, and more
};

// The payload of a metadata record in versions 3 to 5.
EventDefinition read_definition(ByteCursor payload);
// A row of a version 6 metadata block.
EventDefinition read_definition_row(ByteCursor row);

// Before version 6, blocks and plain records start at multiples of four bytes.
constexpr std::size_t padding_after(std::uint64_t size) { return (4 - size % 4) % 4; }

// Version 6 strings: a variable-length or a 16-bit count of bytes, then UTF-8.
inline std::string_view read_text(ByteCursor& bytes) { return bytes.bytes(bytes.varint()); }
inline std::string_view read_short_text(ByteCursor& bytes) { return bytes.bytes(bytes.u16()); }
inline std::uint32_t read_varint32(ByteCursor& bytes) { return static_cast<std::uint32_t>(bytes.varint()); }

}  // namespace t2s::nettrace
