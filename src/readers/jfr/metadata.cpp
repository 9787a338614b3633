#include "metadata.hpp"

#include <algorithm>
#include <utility>

#include "encoding.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::jfr {
namespace {

constexpr int most_nesting = 32;

constexpr auto field_names = std::to_array<std::pair<std::string_view, Key>>({
    {"startTime", Key::start},
    {"duration", Key::duration},
    {"eventThread", Key::thread},
    {"sampledThread", Key::thread},
    {"stackTrace", Key::stack},
    {"state", Key::state},
    {"samples", Key::count},
    {"samplesCount", Key::count},
    {"lostSamples", Key::count},
    {"samplingPeriod", Key::period},
    {"allocationSize", Key::size},
    {"weight", Key::size},
    {"size", Key::size},
    {"amount", Key::size},
    {"tlabSize", Key::tlab_size},
    {"objectClass", Key::subject},
    {"thrownClass", Key::subject},
    {"parkedClass", Key::subject},
    {"previousOwner", Key::owner},
    {"address", Key::address},
    {"id", Key::id},
    {"gcId", Key::id},
    {"javaThreadId", Key::id},
    {"name", Key::name},
    {"javaName", Key::name},
    {"string", Key::name},
    {"description", Key::name},
    {"value", Key::value},
    {"cause", Key::cause},
    {"sumOfPauses", Key::pauses},
    {"jvmVersion", Key::version},
    {"pid", Key::pid},
    {"osName", Key::os_name},
    {"osThreadId", Key::os_id},
    {"virtual", Key::is_virtual},
    {"truncated", Key::truncated},
    {"frames", Key::frames},
    {"method", Key::method},
    {"lineNumber", Key::line},
    {"type", Key::type},
    {"descriptor", Key::descriptor},
});

Key key_named(std::string_view name) {
  const auto* found =
      std::find_if(field_names.begin(), field_names.end(), [&](const auto& entry) { return entry.first == name; });
  return found == field_names.end() ? Key::other : found->second;
}

Layout layout_named(std::string_view name) {
  if (name == "long" || name == "int" || name == "short" || name == "char") return Layout::number;
  if (name == "boolean" || name == "byte") return Layout::byte;
  if (name == "float") return Layout::four_bytes;
  if (name == "double") return Layout::eight_bytes;
  return name == "java.lang.String" ? Layout::string : Layout::fields;
}

std::uint64_t parse_type_id(std::string_view text, const ByteCursor& place) {
  constexpr std::size_t most_digits = 20;
  const auto id = text.size() <= most_digits ? parse_integer<std::uint64_t>(text) : std::nullopt;
  if (!id) place.fail("the id of a type is no number");
  return *id;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
void skip_field(const Field& field, ByteCursor& bytes, int depth) {
  for (std::uint64_t left = field.is_array ? read_count(bytes) : 1; left > 0; --left) {
    if (field.is_constant || field.is_number) {
      read_number(bytes);
    } else {
      skip_value(*field.type, bytes, depth + 1);
    }
  }
}

}  // namespace

const Field* Type::field(Key key) const {
  // Of two fields with one key, a Record holds the later.
  const auto found = std::find_if(fields.rbegin(), fields.rend(), [key](const Field& one) { return one.key == key; });
  return found == fields.rend() ? nullptr : &*found;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
void skip_value(const Type& type, ByteCursor& bytes, int depth) {
  switch (type.layout) {
    case Layout::number: read_number(bytes); return;
    case Layout::byte: bytes.skip(1); return;
    case Layout::four_bytes: bytes.skip(4); return;
    case Layout::eight_bytes: bytes.skip(8); return;
    case Layout::string: read_string(bytes, nullptr); return;
    case Layout::fields: break;
  }
  // Every value takes a byte at least, so that the work is bounded by the size of the input.
  if (type.fields.empty()) bytes.fail("a value has a type without fields");
  if (depth > most_nesting) bytes.fail("values are nested more than 32 deep");
  for (const Field& field : type.fields) skip_field(field, bytes, depth);
}

Record::Record(const Type& type, ByteCursor& bytes) : type_(&type) {
  for (const Field& field : type.fields) {
    std::uint64_t& value = values_[static_cast<std::size_t>(field.key)];
    if (field.is_number) {
      value = read_number(bytes);
    } else if (field.type->layout == Layout::byte && !field.is_array) {
      value = bytes.u8();
    } else {
      value = bytes.file_offset();
      skip_field(field, bytes, 0);
    }
  }
}

// The event has a start, a duration, a serial number, a table of strings, and a tree of elements made of those.
Metadata::Metadata(ByteCursor event) {
  for (int skipped = 0; skipped < 3; ++skipped) read_number(event);
  for (std::uint64_t left = read_count(event); left > 0; --left) read_string(event, &words_.emplace_back());
  read_element(event, 0, false);

  auto type_id = field_types_.begin();
  for (Type& type : types_) {
    for (Field& field : type.fields) {
      const std::uint32_t index = find(*type_id++);
      if (index == HashIndex::missing) event.fail("a field has a type that the metadata lacks");
      field.type = &types_[index];
      field.is_number = !field.is_array && (field.is_constant || field.type->layout == Layout::number);
    }
  }
}

std::string_view Metadata::read_word(ByteCursor& bytes) const {
  const std::uint64_t index = read_number(bytes);
  if (index >= words_.size()) bytes.fail("the metadata refers to a string that it lacks");
  return words_[index];
}

// As in XML: <root><metadata><class name= id=><field name= class= constantPool= dimension=>.
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
void Metadata::read_element(ByteCursor& bytes, int depth, bool is_in_class) {
  if (depth > most_nesting) bytes.fail("the metadata is nested more than 32 deep");
  const std::string_view tag = read_word(bytes);
  std::string_view name;
  std::string_view id;
  Field field;
  for (std::uint64_t left = read_count(bytes); left > 0; --left) {
    const std::string_view attribute = read_word(bytes);
    const std::string_view value = read_word(bytes);
    if (attribute == "name") name = value;
    if (attribute == (tag == "class" ? "id" : "class")) id = value;
    if (attribute == "constantPool") field.is_constant = value == "true";
    if (attribute == "dimension") field.is_array = value != "0";
  }
  if (tag == "class") {
    const std::uint64_t number = parse_type_id(id, bytes);
    if (ids_.intern({number, 0}) != types_.size()) bytes.fail("two types have the same id");
    types_.push_back({number, name, layout_named(name)});
  } else if (tag == "field" && is_in_class) {
    field.key = key_named(name);
    types_.back().fields.push_back(field);
    field_types_.push_back(parse_type_id(id, bytes));
  }
  for (std::uint64_t left = read_count(bytes); left > 0; --left) read_element(bytes, depth + 1, tag == "class");
}

}  // namespace t2s::jfr
