#include "event_fields.hpp"

#include <bit>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"

namespace t2s::tasks {
namespace {

std::string read_counted_text(ByteCursor& payload) {
  std::string text;
  append_utf16_as_utf8(payload.bytes(payload.u16()), text);
  return text;
}

std::string read_scalar(FieldType type, ByteCursor& payload) {
  switch (type) {
    case FieldType::boolean: return payload.u32() != 0 ? "true" : "false";
    case FieldType::i8: return std::to_string(static_cast<std::int8_t>(payload.u8()));
    case FieldType::u8: return std::to_string(payload.u8());
    case FieldType::i16: return std::to_string(static_cast<std::int16_t>(payload.u16()));
    case FieldType::u16: return std::to_string(payload.u16());
    case FieldType::i32: return std::to_string(static_cast<std::int32_t>(payload.u32()));
    case FieldType::u32: return std::to_string(payload.u32());
    case FieldType::i64: return std::to_string(static_cast<std::int64_t>(payload.u64()));
    case FieldType::u64: return std::to_string(payload.u64());
    case FieldType::f32: return formatted("{}", std::bit_cast<float>(payload.u32()));
    case FieldType::f64: return formatted("{}", payload.f64());
    case FieldType::guid: return read_guid(payload);
    case FieldType::varint: return std::to_string(payload.varint());
    case FieldType::text: return payload.utf16_string();
    case FieldType::counted_text: return read_counted_text(payload);
    case FieldType::narrow_text: return valid_utf8(payload.c_string());
    case FieldType::unknown: break;
  }
  return {};
}

std::string read_value(const Field& field, ByteCursor& payload) {
  if (!field.is_array) return read_scalar(field.type, payload);
  std::string text = "[";
  for (std::uint16_t left = payload.u16(); left > 0; --left)
    text += read_scalar(field.type, payload) + (left > 1 ? ", " : "");
  return text + "]";
}

// Calls visit(field, value) until that returns false. An application can log other bytes than it has declared, and
// that is no damage to the trace.
template <class Visit>
void visit_fields(const std::vector<Field>& fields, ByteCursor payload, Visit visit) {
  try {
    for (const Field& field : fields) {
      if (field.type == FieldType::unknown || payload.at_end() || !visit(field, read_value(field, payload))) return;
    }
  } catch (const Error&) {
    return;
  }
}

}  // namespace

FieldValues read_fields(const std::vector<Field>& fields, ByteCursor payload) {
  FieldValues values;
  visit_fields(fields, payload, [&](const Field& field, std::string value) {
    values.emplace_back(field.name, std::move(value));
    return true;
  });
  return values;
}

std::string read_field(const std::vector<Field>& fields, ByteCursor payload, std::string_view name) {
  std::string found;
  visit_fields(fields, payload, [&](const Field& field, std::string value) {
    if (field.name == name) found = std::move(value);
    return field.name != name;
  });
  return found;
}

}  // namespace t2s::tasks
