// The fields of an EventSource's event. A trace describes them in its own way, and its reader brings that to this form.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::tasks {

enum class FieldType : std::uint8_t {
  unknown,  // its size is unknown too, so nothing after it can be read
  boolean,  // four bytes
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f32,
  f64,
  guid,
  varint,
  text,          // UTF-16 that ends in a zero
  counted_text,  // UTF-16 after a u16 count of bytes
  narrow_text,   // bytes that end in a zero
};

struct Field {
  std::string name;
  FieldType type = FieldType::unknown;
  bool is_array = false;  // a u16 count comes first
};

// What an event says of its place in an activity. The numbers are ETW's.
enum class Opcode : std::uint8_t { none, start, stop };

struct EventDescription {
  std::string provider;
  std::uint32_t id = 0;
  std::string name;
  Opcode opcode = Opcode::none;
  std::vector<Field> fields{};  // those of a nested object stand in its place
};

constexpr Opcode opcode_of(std::uint8_t number) { return number <= 2 ? Opcode{number} : Opcode::none; }

using FieldValues = std::vector<std::pair<std::string, std::string>>;

// Names and values, as far as the payload fits the description.
FieldValues read_fields(const std::vector<Field>& fields, ByteCursor payload);
// Empty if the event has no such field, or it cannot be read.
std::string read_field(const std::vector<Field>& fields, ByteCursor payload, std::string_view name);

}  // namespace t2s::tasks
