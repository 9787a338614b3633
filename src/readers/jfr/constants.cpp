#include "constants.hpp"

namespace t2s::jfr {
namespace {

constexpr std::size_t most_decoded_per_byte = 64;

}  // namespace

Constants::Constants(const Chunk& chunk, const Metadata& metadata)
    : chunk_(chunk), metadata_(metadata), allowance_(static_cast<std::int64_t>(most_decoded_per_byte * chunk.size())) {}

// The event has a start, a duration, the distance to the checkpoint before and a byte of flags, and then a list of
// constants for each of some types.
void Constants::add_checkpoint(ByteCursor event) {
  for (int skipped = 0; skipped < 3; ++skipped) read_number(event);
  event.skip(1);
  for (std::uint64_t pools = read_number(event); pools > 0; --pools) {
    const std::uint32_t index = metadata_.find(read_number(event));
    if (index == HashIndex::missing) event.fail("constants have a type that the metadata lacks");
    const Type& type = metadata_.types()[index];
    for (std::uint64_t left = read_number(event); left > 0; --left) {
      const std::uint64_t key = read_number(event);
      const std::uint64_t offset = event.file_offset();
      skip_value(type, event);
      if (keys_.intern({type.id, key}) == offsets_.size()) offsets_.push_back(offset);
    }
  }
}

std::optional<ByteCursor> Constants::find(const Type& type, std::uint64_t key) const {
  const std::uint32_t index = keys_.find({type.id, key});
  return index == HashIndex::missing ? std::nullopt : std::optional(chunk_.at(offsets_[index]));
}

void Constants::charge(std::uint64_t start, const ByteCursor& end) {
  allowance_ -= static_cast<std::int64_t>(end.file_offset() - start);
  if (is_exhausted()) end.fail("the names of a chunk add up to more than the limit of 64 times its size");
}

Record Constants::decode(const Type& type, ByteCursor bytes) {
  const std::uint64_t start = bytes.file_offset();
  const Record record(type, bytes);
  charge(start, bytes);
  return record;
}

std::optional<Record> Constants::follow(const Record& record, Key key) {
  const Field* field = record.type().field(key);
  if (field == nullptr || !field->is_constant || field->is_array) return std::nullopt;
  const std::optional<ByteCursor> bytes = find(*field->type, record[key]);
  return bytes ? std::optional(decode(*field->type, *bytes)) : std::nullopt;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
std::string Constants::text(const Record& record, const Field* field, int depth) {
  constexpr int most_links = 4;
  if (field == nullptr || field->is_array || depth > most_links) return {};
  const Type& type = *field->type;
  if (type.layout != Layout::string && type.layout != Layout::fields) return {};
  std::optional<ByteCursor> bytes = field->is_constant ? find(type, record[field->key]) : chunk_.at(record[field->key]);
  if (bytes && type.layout == Layout::fields) {
    const Field* name = type.fields.size() == 1 ? &type.fields.front() : type.field(Key::name);
    return text(decode(type, *bytes), name, depth + 1);
  }
  std::string spelled;
  for (; bytes && depth <= most_links; ++depth) {
    const std::uint64_t start = bytes->file_offset();
    const std::optional<std::uint64_t> key = read_string(*bytes, &spelled);
    charge(start, *bytes);
    if (spelled.size() > limits::name_bytes) bytes->fail("a name is longer than the limit of 1 MiB");
    bytes = key ? find(type, *key) : std::nullopt;
  }
  return spelled;
}

}  // namespace t2s::jfr
