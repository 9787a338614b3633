#include "build_id.hpp"

#include <algorithm>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/build_id.hpp"

namespace t2s::record {
namespace {

std::string part_of(const File& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(std::min<std::uint64_t>(size, 64 * limits::kibibyte), '\0');
  bytes.resize(file.read_at(offset, bytes));
  return bytes;
}

std::string search_segments(const File& file) {
  constexpr std::size_t identification_size = 16;
  constexpr char class_64_bit = 2;
  constexpr std::uint32_t note_segment = 4;
  const std::string head = part_of(file, 0, 64);
  if (head.size() < identification_size || !head.starts_with("\177ELF")) return {};
  const std::size_t word = head[4] == class_64_bit ? 8 : 4;

  // u16 type, machine | u32 version | word entry, segments, sections | u32 flags | u16 header size, entry size, count
  ByteCursor header = ByteCursor(head).at(identification_size + 8 + word);
  const std::uint64_t table_offset = header.pointer(word);
  const std::size_t entry_size = header.skip(word + 6).u16();
  const std::string table = part_of(file, table_offset, entry_size * header.u16());
  // u32 type | u32 flags, if 64-bit | word offset, address, physical address, size in the file | ...
  for (ByteCursor entries(table); !entries.at_end();) {
    ByteCursor entry = entries.take(entry_size);
    if (entry.u32() != note_segment) continue;
    const std::uint64_t offset = entry.skip(word - 4).pointer(word);
    const std::uint64_t size = entry.skip(2 * word).pointer(word);
    const std::string notes = part_of(file, offset, size);
    if (const std::string_view id = build_id_in_notes(notes); !id.empty()) return std::string(id);
  }
  return {};
}

}  // namespace

std::string build_id_of(const File& file) {
  try {
    return search_segments(file);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace t2s::record
