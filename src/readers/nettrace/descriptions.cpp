#include "descriptions.hpp"

#include <array>

#include "trace2speedscope/base/error.hpp"

namespace t2s::nettrace {
namespace {

using tasks::Field;
using tasks::FieldType;

// The numbers are those of .NET's TypeCode, with some more at the end.
constexpr std::uint32_t object_code = 1;
constexpr std::uint32_t date_code = 16;
constexpr std::uint32_t array_code = 19;

FieldType type_of(std::uint32_t code, int version) {
  using enum FieldType;
  constexpr std::array types{unknown, unknown, unknown, boolean, u16,     i8,      u8,   i16,  u16,     i32,    u32,
                             i64,     u64,     f32,     f64,     unknown, unknown, guid, text, unknown, varint, varint};
  // The runtime writes a date as a FILETIME, whatever the specification says.
  if (code == date_code && version < 6) return i64;
  return code < types.size() ? types.at(code) : unknown;
}

// The three layouts of a list of fields.
enum class Layout : std::uint8_t { type_first, name_first, version_6 };

void read_field_list(ByteCursor& bytes, Layout layout, std::size_t depth,  // NOLINT(misc-no-recursion)
                     std::vector<Field>& fields) {
  constexpr std::size_t deepest = 16;
  if (depth > deepest) bytes.fail("fields are nested too deeply");
  const bool is_new = layout == Layout::version_6;
  for (std::uint32_t left = is_new ? bytes.u16() : bytes.u32(); left > 0; --left) {
    ByteCursor sized({});
    if (is_new) sized = bytes.take(bytes.u16());
    if (layout == Layout::name_first) sized = bytes.take(bytes.u32() - std::uint64_t{sizeof(std::uint32_t)});
    ByteCursor& item = layout == Layout::type_first ? bytes : sized;
    const auto read_code = [&] { return is_new ? item.u8() : item.u32(); };

    Field field;
    if (layout != Layout::type_first) field.name = is_new ? std::string(read_text(item)) : item.utf16_string();
    std::uint32_t code = read_code();
    field.is_array = code == array_code && layout != Layout::type_first;
    if (field.is_array) code = read_code();
    const bool is_object = code == object_code && !field.is_array;
    if (is_object) read_field_list(item, layout, depth + 1, fields);
    if (layout == Layout::type_first) field.name = item.utf16_string();
    field.type = type_of(code, is_new ? 6 : 5);
    if (!is_object) fields.push_back(std::move(field));
  }
}

constexpr std::uint8_t opcode_tag = 1;

void read_version_5(ByteCursor bytes, tasks::EventDescription& description) {
  constexpr std::size_t keywords_version_and_level = 16;
  constexpr std::uint8_t fields_tag = 2;
  read_field_list(bytes.skip(keywords_version_and_level), Layout::type_first, 0, description.fields);
  while (!bytes.at_end()) {
    const std::uint32_t size = bytes.u32();
    const std::uint8_t tag = bytes.u8();
    ByteCursor content = bytes.take(size);
    if (tag == opcode_tag) description.opcode = tasks::opcode_of(content.u8());
    if (tag == fields_tag) read_field_list(content, Layout::name_first, 0, description.fields);
  }
}

void read_version_6(ByteCursor bytes, tasks::EventDescription& description) {
  enum Option : std::uint8_t { keywords = 3, message, explanation, key_value, provider_guid, level, version };
  read_field_list(bytes, Layout::version_6, 0, description.fields);
  for (ByteCursor options = bytes.take(bytes.u16()); !options.at_end();) {
    switch (options.u8()) {
      case opcode_tag: description.opcode = tasks::opcode_of(options.u8()); return;
      case keywords: options.u64(); break;
      case key_value: read_text(options); [[fallthrough]];
      case message:
      case explanation: read_text(options); break;
      case provider_guid: options.skip(guid_size); break;
      case level:
      case version: options.u8(); break;
      default: return;
    }
  }
}

}  // namespace

tasks::EventDescription describe(const EventDefinition& definition, int version) {
  tasks::EventDescription description{definition.provider, definition.event_id, definition.name};
  try {
    version >= 6 ? read_version_6(definition.rest, description) : read_version_5(definition.rest, description);
  } catch (const Error&) {
    description.fields.emplace_back();
  }
  return description;
}

}  // namespace t2s::nettrace
