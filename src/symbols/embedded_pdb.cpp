#include "embedded_pdb.hpp"

#include <algorithm>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/inflate_bytes.hpp"
#include "trace2speedscope/symbols/portable_pdb.hpp"

namespace t2s {
namespace {

constexpr std::size_t pe_header_pointer = 0x3C;  // u32, in the DOS header
constexpr std::size_t most_pe_header_bytes = 64 * limits::kibibyte;

// From the signature "PE\0\0". The table of sections follows the optional header.
namespace pe_layout {
constexpr std::size_t section_count = 6;          // u16
constexpr std::size_t optional_header_size = 20;  // u16
constexpr std::size_t optional_header = 24;
}  // namespace pe_layout

// The optional header starts with a u16 that tells its two forms apart. A directory is a u32 address and a u32 size.
namespace optional_header_layout {
constexpr std::uint16_t magic_of_64_bits = 0x20B;
constexpr std::size_t debug_directory_of_32_bits = 144;
constexpr std::size_t debug_directory_of_64_bits = 160;
}  // namespace optional_header_layout

namespace pe_section_layout {
constexpr std::size_t address = 12;      // u32
constexpr std::size_t stored_size = 16;  // u32
constexpr std::size_t file_offset = 20;  // u32
constexpr std::size_t size = 40;
}  // namespace pe_section_layout

namespace debug_entry_layout {
constexpr std::size_t type = 12;         // u32
constexpr std::size_t data_size = 16;    // u32
constexpr std::size_t file_offset = 24;  // u32
constexpr std::size_t size = 28;
}  // namespace debug_entry_layout

constexpr std::uint32_t embedded_pdb_type = 17;

struct FileStretch {
  std::uint64_t offset = 0;
  std::size_t size = 0;
};

std::string read_stretch(const Storage& file, FileStretch stretch) {
  if (stretch.offset + stretch.size > file.size()) throw Error(formatted("it is cut off after {} bytes", file.size()));
  return file.bytes_at(stretch.offset, stretch.size);
}

FileStretch find_debug_directory(const Storage& assembly) {
  const std::string head = assembly.bytes_at(0, most_pe_header_bytes);
  if (!head.starts_with("MZ")) throw Error("it is not an assembly");
  const ByteCursor pe = ByteCursor(head).at(ByteCursor(head).at(pe_header_pointer).u32());
  if (!pe.rest().starts_with(std::string_view("PE\0\0", 4))) throw Error("it is not an assembly");

  ByteCursor sections = pe.at(pe_layout::optional_header);
  const ByteCursor optional = sections.take(pe.at(pe_layout::optional_header_size).u16());
  const bool has_64_bits = optional.at(0).u16() == optional_header_layout::magic_of_64_bits;
  ByteCursor directory = optional.at(has_64_bits ? optional_header_layout::debug_directory_of_64_bits
                                                 : optional_header_layout::debug_directory_of_32_bits);
  const std::uint32_t address = directory.u32();
  const std::size_t size = std::min<std::size_t>(directory.u32(), most_pe_header_bytes);
  if (size == 0) return {};
  for (std::uint16_t left = pe.at(pe_layout::section_count).u16(); left > 0; --left) {
    const ByteCursor section = sections.take(pe_section_layout::size);
    const std::uint32_t into_section = address - section.at(pe_section_layout::address).u32();
    if (into_section < section.at(pe_section_layout::stored_size).u32())
      return {std::uint64_t{section.at(pe_section_layout::file_offset).u32()} + into_section, size};
  }
  throw Error("its debug directory lies in no section");
}

// The data is "MPDB", the u32 size of the PDB, and the PDB in raw deflate.
std::string unpack_embedded_pdb(const Storage& assembly, FileStretch stretch) {
  const auto check_size = [](std::size_t size) {
    if (size > PortablePdb::most_bytes)
      throw Error(formatted("its PDB is over the limit of {} MiB", PortablePdb::most_bytes / limits::mebibyte));
  };
  check_size(stretch.size);
  const std::string bytes = read_stretch(assembly, stretch);
  ByteCursor data(bytes, stretch.offset);
  if (data.bytes(4) != "MPDB") data.fail("its PDB lacks the signature");
  const std::size_t size = data.u32();
  check_size(size);
  return inflate_bytes(std::string(data.rest()), size, "its PDB");
}

}  // namespace

std::optional<std::string> read_embedded_pdb(const Storage& assembly) {
  const FileStretch stretch = find_debug_directory(assembly);
  const std::string directory = read_stretch(assembly, stretch);
  for (ByteCursor entries(directory, stretch.offset); entries.left() >= debug_entry_layout::size;) {
    const ByteCursor entry = entries.take(debug_entry_layout::size);
    if (entry.at(debug_entry_layout::type).u32() != embedded_pdb_type) continue;
    return unpack_embedded_pdb(
        assembly, {entry.at(debug_entry_layout::file_offset).u32(), entry.at(debug_entry_layout::data_size).u32()});
  }
  return std::nullopt;
}

}  // namespace t2s
