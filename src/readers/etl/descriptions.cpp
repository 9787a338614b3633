#include "descriptions.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::etl {
namespace {

using tasks::FieldType;

// The types of fields, by their numbers in TraceLogging and with their names in a manifest.
constexpr std::array<std::pair<std::string_view, FieldType>, 23> input_types{{
    {"Null", FieldType::unknown},
    {"UnicodeString", FieldType::text},
    {"AnsiString", FieldType::narrow_text},
    {"Int8", FieldType::i8},
    {"UInt8", FieldType::u8},
    {"Int16", FieldType::i16},
    {"UInt16", FieldType::u16},
    {"Int32", FieldType::i32},
    {"UInt32", FieldType::u32},
    {"Int64", FieldType::i64},
    {"UInt64", FieldType::u64},
    {"Float", FieldType::f32},
    {"Double", FieldType::f64},
    {"Boolean", FieldType::boolean},
    {"Binary", FieldType::unknown},
    {"GUID", FieldType::guid},
    {"Pointer", FieldType::unknown},
    {"FILETIME", FieldType::i64},
    {"SYSTEMTIME", FieldType::unknown},
    {"SID", FieldType::unknown},
    {"HexInt32", FieldType::u32},
    {"HexInt64", FieldType::u64},
    {"CountedString", FieldType::counted_text},
}};

std::string attribute_of(std::string_view tag, std::string_view name) {
  const std::string start = formatted(" {}=\"", name);
  const std::size_t found = tag.find(start);
  if (found == npos) return {};
  tag.remove_prefix(found + start.size());
  return valid_utf8(take_until(tag, '"'));
}

tasks::Field field_of(std::string_view tag) {
  const std::string type = attribute_of(tag, "inType");
  const auto* const known = std::find_if(input_types.begin(), input_types.end(),
                                         [&](const auto& entry) { return type == formatted("win:{}", entry.first); });
  return {attribute_of(tag, "name"), known == input_types.end() ? FieldType::unknown : known->second};
}

void skip_tags(ByteCursor& schema) {
  constexpr std::uint8_t another_follows = 0x80;
  while ((schema.u8() & another_follows) != 0) continue;
}

}  // namespace

std::vector<tasks::EventDescription> describe_by_manifest(std::string_view manifest) {
  std::vector<tasks::EventDescription> events;
  std::vector<std::string> template_names;  // by event
  std::map<std::string, std::vector<tasks::Field>> templates;
  std::string provider;
  std::string current_template;
  while (!manifest.empty()) {
    take_until(manifest, '<');
    const std::string_view tag = take_until(manifest, '>');
    if (tag.starts_with("provider ")) provider = attribute_of(tag, "name");
    if (tag.starts_with("template ")) current_template = attribute_of(tag, "tid");
    if (tag.starts_with("data ")) templates[current_template].push_back(field_of(tag));
    const auto id = tag.starts_with("event ") ? parse_integer<std::uint16_t>(attribute_of(tag, "value")) : std::nullopt;
    if (!id) continue;
    tasks::EventDescription& event =
        events.emplace_back(tasks::EventDescription{provider, *id, attribute_of(tag, "symbol")});
    const std::string opcode = attribute_of(tag, "opcode");
    if (opcode == "win:Start") event.opcode = tasks::Opcode::start;
    if (opcode == "win:Stop") event.opcode = tasks::Opcode::stop;
    // The task is what a start has in common with its stop, whatever their methods are called.
    const std::string task = attribute_of(tag, "task");
    if (event.name.empty()) event.name = task;
    if (event.opcode != tasks::Opcode::none && !task.empty()) event.name = task + opcode.substr(opcode.find(':') + 1);
    template_names.push_back(attribute_of(tag, "template"));
  }
  // An EventSource has a template for each event, so none needs copying.
  for (std::size_t index = 0; index < events.size(); ++index)
    events[index].fields.swap(templates[template_names[index]]);
  return events;
}

tasks::EventDescription describe_by_schema(const ModernHeader& header) {
  constexpr std::uint8_t type_bits = 0x1F;
  constexpr std::uint8_t has_fixed_count = 0x20;  // with the next, a layout of the provider's own
  constexpr std::uint8_t has_count = 0x40;
  constexpr std::uint8_t has_more = 0x80;
  constexpr std::uint8_t structure = 24;
  ByteCursor schema = header.schema.at(sizeof(std::uint16_t));
  skip_tags(schema);
  tasks::EventDescription event{valid_utf8(header.provider_traits.at(sizeof(std::uint16_t)).c_string()), 0,
                                valid_utf8(schema.c_string()), tasks::opcode_of(header.opcode)};
  while (!schema.at_end()) {
    tasks::Field field{valid_utf8(schema.c_string())};
    const std::uint8_t input = schema.u8();
    if ((input & has_more) != 0 && (schema.u8() & has_more) != 0) skip_tags(schema);
    const std::size_t type = input & type_bits;
    field.is_array = (input & has_count) != 0;
    if (type == structure && (input & (has_fixed_count | has_count)) == 0) continue;
    if (type < input_types.size() && (input & has_fixed_count) == 0) field.type = input_types.at(type).second;
    event.fields.push_back(field);
    if (field.type == FieldType::unknown) break;
  }
  return event;
}

}  // namespace t2s::etl
