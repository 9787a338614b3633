#include "source_types.hpp"

#include "descriptions.hpp"

namespace t2s::etl {
namespace {

// The layouts of these two are known, so their events count even if a circular buffer has lost the manifests.
constexpr std::string_view task_guid = "\x47\xBA\x5D\x2E\xD2\xA3\x16\x4D\x8E\xE0\x66\x71\xFF\xDC\xD7\xB5";
constexpr std::string_view framework_guid = "\x90\x50\x9F\x8E\x75\x2D\x03\x4D\x8A\x81\xE5\xAF\xBF\x85\xDA\xF1";

PairKey key_of(std::string_view provider, std::uint64_t number) {
  ByteCursor halves(provider);
  return {halves.u64() + number, halves.u64()};
}

}  // namespace

// A chunk starts with four u8 of which the first is the format, the u16 count of chunks and its own u16 number.
void SourceTypes::read_manifest_chunk(const Event& event, std::string_view provider) {
  constexpr std::uint8_t xml_format = 1;
  constexpr std::size_t envelope_size = 8;
  ByteCursor chunk = event.payload;
  if (chunk.left() < envelope_size || ByteCursor(chunk).u8() != xml_format) return;
  note_runtime_in(event.pid);
  const std::uint16_t count = chunk.skip(sizeof(std::uint32_t)).u16();
  const std::uint16_t number = chunk.u16();
  const auto entry = unfinished_.try_emplace({event.pid, std::string(provider)}).first;
  Manifest& manifest = entry->second;
  if (number == 0) manifest = {};
  if (number != manifest.next_chunk) return;
  manifest.text += chunk.rest();
  if (++manifest.next_chunk < count) return;
  if (manifests_read_.insert(hash_text(manifest.text)).second) {
    for (tasks::EventDescription& description : describe_by_manifest(manifest.text)) {
      const PairKey key = key_of(provider, description.id);
      by_id_[key] = sources_.define(std::move(description));
    }
  }
  unfinished_.erase(entry);
}

std::optional<tasks::EventSources::TypeId> SourceTypes::type_of(const Event& event, const ModernHeader& header) {
  constexpr std::uint16_t manifest_id = 0xFFFE;
  if (!header.schema.at_end()) {
    if (!runtime_pids_.contains(event.pid) || header.provider_traits.at_end()) return std::nullopt;
    PairKey key = key_of(header.provider, hash_text(header.schema.rest()));
    key.second += header.opcode;
    Known& known = by_schema_[key];
    if (!known) known = sources_.define(describe_by_schema(header));
    return known;
  }
  if (event.id == manifest_id) {
    read_manifest_chunk(event, header.provider);
    return std::nullopt;
  }
  Known& known = by_id_[key_of(header.provider, event.id)];
  if (!known && (header.provider == task_guid || header.provider == framework_guid)) {
    const std::string_view name = header.provider == task_guid ? tasks::task_provider : tasks::framework_provider;
    known = sources_.define({std::string(name), event.id, {}});
  }
  return known;
}

}  // namespace t2s::etl
