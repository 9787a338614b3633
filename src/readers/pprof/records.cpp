#include "records.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/readers/pprof_reader.hpp"

namespace t2s::pprof {
namespace {

// Whether the message is whole and has only these kinds of field: numbers up to `highest`, and the nested ones.
bool has_shape(const Record& record, std::uint32_t highest, std::initializer_list<std::uint32_t> nested = {}) try {
  for (protozero::pbf_reader fields = record.fields(); fields.next(); fields.skip()) {
    const bool is_number = fields.wire_type() == protozero::pbf_wire_type::varint && fields.tag() <= highest;
    const auto is_it = [&](std::uint32_t number) { return fields.tag_and_type() == bytes_field(number); };
    if (!is_number && std::none_of(nested.begin(), nested.end(), is_it)) return false;
  }
  return true;
} catch (const protozero::exception&) {
  return false;
}

bool is_profile_field(const Record& record) {
  switch (record.key) {
    case key::sample_type:
    case key::period_type: return has_shape(record, 2);
    case key::sample: return has_shape(record, 2, {1, 2, 3});
    case key::mapping: return has_shape(record, 11);
    case key::location: return has_shape(record, 5, {4});
    case key::function: return has_shape(record, 5);
    case key::string:
    case key::drop_frames:
    case key::keep_frames:
    case key::time:
    case key::duration:
    case key::period:
    case key::comment:
    case key::packed_comments:
    case key::default_sample_type:
    case key::doc_url: return true;
    default: return false;
  }
}

}  // namespace

std::nullopt_t RecordReader::stop(std::uint64_t offset, bool is_cut) {
  is_cut_ = is_cut;
  fault_ = formatted("the profile is {} at byte {}", is_cut ? "cut off in the field" : "corrupt", offset);
  return std::nullopt;
}

std::optional<Record> RecordReader::next() {
  constexpr std::size_t longest_header = 20;
  constexpr std::uint64_t wire_types = 8;
  const std::string_view header = input_.peek(longest_header);
  if (header.empty()) return std::nullopt;
  Record record{.offset = input_.offset()};
  const char* position = header.data();
  try {
    const std::uint64_t field_key = protozero::decode_varint(&position, header.data() + header.size());
    record.key = static_cast<std::uint32_t>(field_key);
    const auto number = static_cast<std::uint32_t>(field_key / wire_types);
    if (number == 0 || (field_key != number_field(number) && field_key != bytes_field(number)))
      return stop(record.offset, false);
    record.number = protozero::decode_varint(&position, header.data() + header.size());
    input_.consume(static_cast<std::size_t>(position - header.data()));
    if (field_key == number_field(number)) return record;
  } catch (const protozero::exception&) {
    return stop(record.offset, header.size() < longest_header);
  }
  if (record.number > limits::block_bytes) return stop(record.offset, false);
  record.bytes = input_.take(record.number);
  if (record.bytes.size() < record.number) return stop(record.offset, true);
  return record;
}

}  // namespace t2s::pprof

namespace t2s {

// The format has no signature. What tells it from other protobuf is the shape of each field, and what tells it from
// text is the first key of a message, which is a control character, or the empty string that opens the string table.
bool looks_like_pprof(std::string_view head) {
  constexpr int enough = 3;
  Input input(storage_source(memory_storage(std::string(head))));
  pprof::RecordReader records(input);
  int signs = 0;
  bool has_strings = false;
  while (const std::optional<pprof::Record> record = records.next()) {
    if (!pprof::is_profile_field(*record)) return false;
    if (record->key == pprof::key::string) {
      if (!std::exchange(has_strings, true) && !record->bytes.empty()) return false;
      if (signs > 0 || !record->bytes.empty()) ++signs;
    } else if (!record->bytes.empty() && static_cast<unsigned char>(record->bytes.front()) < ' ') {
      ++signs;
    }
    if (signs == enough) return true;
  }
  return signs > 0 && (records.fault().empty() || records.is_cut());
}

}  // namespace t2s
