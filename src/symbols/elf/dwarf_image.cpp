#include "dwarf_image.hpp"

#ifdef T2S_HAS_DWARF
#include <elfutils/libdw.h>
#include <libelf.h>

#include <algorithm>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::elf {
namespace {

// These zeros end a string or a number that damage has left open at the end of a section.
constexpr std::uint64_t zeros_after_section = 16;

std::uint64_t next_section_offset(std::uint64_t end) { return (end + zeros_after_section + 7) / 8 * 8; }

std::size_t section_header_size(std::size_t word) { return 16 + 6 * word; }

void write_file_header(ByteWriter& out, const ElfFile& file, std::size_t section_count) {
  const std::size_t word = file.word_size();
  const std::size_t header_end = 40 + 3 * word;
  out.bytes(ELFMAG).u8(word == 8 ? ELFCLASS64 : ELFCLASS32).u8(ELFDATA2LSB).u8(EV_CURRENT).u8(0).u64(0);
  out.u16(ET_DYN).u16(static_cast<std::uint16_t>(file.machine())).u32(EV_CURRENT).number(file.entry_point(), word);
  // There are no segments, the sections' headers follow this one, and the first section has their names.
  out.number(0, word).number(header_end, word).u32(0).u16(header_end).u16(0).u16(0);
  out.u16(section_header_size(word)).u16(section_count).u16(1);
}

void write_section_header(ByteWriter& out, std::size_t word, std::size_t name_offset, const Section& section) {
  out.u32(name_offset).u32(static_cast<std::uint32_t>(section.type)).number(0, word).number(section.address, word);
  out.number(section.offset, word).number(section.size, word).u32(0).u32(0).number(1, word).number(0, word);
}

}  // namespace

DwarfImage::DwarfImage(const ElfFile& file, std::span<const std::string_view> section_names) {
  struct Copy {
    const Section* original;
    std::size_t name_offset;
    Section section;
  };
  std::vector<Copy> copies;
  std::string names(1, '\0');
  for (const std::string_view name : section_names) {
    const Section* original = file.section(name);
    if (original == nullptr) continue;
    copies.push_back({original, names.size(), {{}, SectionType::bits, 0, original->address}});
    names.append(name).push_back('\0');
  }

  const std::size_t word = file.word_size();
  ByteWriter head;
  write_file_header(head, file, copies.size() + 2);
  const std::uint64_t names_offset = head.str().size() + (copies.size() + 2) * section_header_size(word);
  write_section_header(head, word, 0, {});
  write_section_header(head, word, 0, {{}, SectionType::strings, 0, 0, names_offset, names.size()});
  std::uint64_t size = next_section_offset(names_offset + names.size());
  for (Copy& copy : copies) {
    copy.section.offset = size;
    copy.section.size = file.size_of(*copy.original);
    write_section_header(head, word, copy.name_offset, copy.section);
    size = next_section_offset(size + copy.section.size);
  }
  head.bytes(names);

  bytes_ = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(modernize-avoid-c-arrays)
  char* end = std::copy(head.str().begin(), head.str().end(), bytes_.get());
  for (const Copy& copy : copies) {
    char* const start = bytes_.get() + copy.section.offset;
    std::fill(end, start, '\0');
    file.read(*copy.original, {start, copy.section.size});
    end = start + copy.section.size;
  }
  std::fill(end, bytes_.get() + size, '\0');

  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  elf_ = {elf_memory(bytes_.get(), size), elf_end};
  if (!elf_) throw Error(formatted("libelf cannot read it: {}", elf_errmsg(-1)));
}

Dwarf* DwarfImage::dwarf() {
  if (!dwarf_) dwarf_ = {dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end};
  if (!dwarf_) throw Error(formatted("libdw cannot read it: {}", dwarf_errmsg(-1)));
  return dwarf_.get();
}

}  // namespace t2s::elf

#else

t2s::elf::DwarfImage::DwarfImage(const ElfFile& /*file*/, std::span<const std::string_view> /*section_names*/) {}

Dwarf* t2s::elf::DwarfImage::dwarf() { return dwarf_.get(); }

#endif
