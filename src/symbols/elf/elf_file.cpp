#include "elf_file.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/build_id.hpp"

namespace t2s::elf {
namespace {

constexpr std::string_view signature = "\177ELF";
constexpr std::size_t identification_size = 16;
constexpr std::size_t largest_header = 64;
constexpr std::size_t longest_section_name = 64;
constexpr std::uint64_t most_note_bytes = 4 * limits::kibibyte;
constexpr std::uint64_t most_link_bytes = 4 * limits::kibibyte;
// Linkers write about ten, and each is searched for every address.
constexpr std::size_t most_segments = 1024;

std::uint64_t padded_to_four(std::uint64_t size) { return (size + 3) / 4 * 4; }

}  // namespace

std::string_view string_at(std::string_view table, std::uint64_t offset, std::size_t longest) {
  if (offset >= table.size()) return {};
  const std::string_view text = table.substr(offset, longest);
  return text.substr(0, text.find('\0'));
}

bool ElfFile::has_signature(const Storage& storage) {
  return storage.size() >= signature.size() && storage.bytes_at(0, signature.size()) == signature;
}

ElfFile::ElfFile(std::shared_ptr<const Storage> storage, std::string name)
    : storage_(std::move(storage)), name_(std::move(name)) {
  const std::string head = storage_->bytes_at(0, largest_header);
  ByteCursor header(head);
  ByteCursor identification = header.take(identification_size);
  if (identification.bytes(signature.size()) != signature) throw Error("it is no ELF file");
  const std::uint8_t word_class = identification.u8();
  if (word_class != 1 && word_class != 2) throw Error("its header names neither 32 nor 64 bits");
  if (identification.u8() != 1) throw Error("it is not little-endian");
  word_size_ = word_class == 1 ? 4 : 8;

  header.u16();  // the type of the file
  machine_ = static_cast<ElfMachine>(header.u16());
  header.u32();  // the version
  entry_point_ = header.pointer(word_size_);
  Table segments{.offset = header.pointer(word_size_)};
  Table sections{.offset = header.pointer(word_size_)};
  header.u32();  // the processor's flags
  header.u16();  // the size of this header
  segments.entry_size = header.u16();
  segments.count = header.u16();
  sections.entry_size = header.u16();
  sections.count = header.u16();
  const std::uint16_t names_index = header.u16();

  if (sections.offset != 0) read_sections(sections, names_index);
  read_segments(segments);
  if (!has_code_) restore_offsets();
}

std::string ElfFile::bytes_at(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
  if (offset > storage_->size() || size > storage_->size() - offset)
    throw Error::at_offset(offset, formatted("{} runs past the end of the file", what));
  return storage_->bytes_at(offset, size);
}

void ElfFile::read_sections(Table table, std::uint32_t names_index) {
  std::vector<std::uint32_t> name_offsets;
  const auto read_section = [&](ByteCursor entry) {
    Section section;
    name_offsets.push_back(entry.u32());
    section.type = static_cast<SectionType>(entry.u32());
    section.flags = entry.pointer(word_size_);
    section.address = entry.pointer(word_size_);
    section.offset = entry.pointer(word_size_);
    section.size = entry.pointer(word_size_);
    section.link = entry.u32();
    entry.u32();                // more about the link
    entry.pointer(word_size_);  // the alignment
    section.entry_size = entry.pointer(word_size_);
    return section;
  };
  // Two numbers that may not fit the header are then kept in the first section, which is otherwise empty.
  constexpr std::uint32_t index_is_elsewhere = 0xFFFF;
  const std::string first_entry = bytes_at(table.offset, table.entry_size, "the table of sections");
  const Section first = read_section(ByteCursor(first_entry, table.offset));
  if (table.count == 0) table.count = std::min<std::uint64_t>(first.size, UINT32_MAX);
  if (names_index == index_is_elsewhere) names_index = first.link;

  name_offsets.clear();
  const std::string entries = bytes_at(table.offset, table.count * table.entry_size, "the table of sections");
  for (ByteCursor rest(entries, table.offset); !rest.at_end();)
    sections_.push_back(read_section(rest.take(table.entry_size)));
  if (names_index >= sections_.size()) throw Error("the names of its sections are missing");
  const std::string names = bytes_at(sections_[names_index].offset, sections_[names_index].size, "a string table");

  for (std::size_t index = 1; index < sections_.size(); ++index) {
    Section& section = sections_[index];
    section.name = string_at(names, name_offsets[index], longest_section_name);
    if (section.type == SectionType::no_bits) {
      if (section.name == ".text") has_code_ = false;
    } else if (section.offset > storage_->size() || section.size > storage_->size() - section.offset) {
      throw Error::at_offset(section.offset, formatted("the section {} runs past the end of the file", section.name));
    } else if (section.type == SectionType::note && build_id_.empty()) {
      const std::string notes = storage_->bytes_at(section.offset, std::min(section.size, most_note_bytes));
      build_id_ = build_id_digits(build_id_in_notes(notes));
    }
  }
}

void ElfFile::read_segments(const Table& table) {
  constexpr std::uint32_t loaded_type = 1;
  constexpr std::uint32_t note_type = 4;
  if (table.count > most_segments)
    throw Error(formatted("its {} segments are over the limit of {}", table.count, most_segments));
  const std::string entries = bytes_at(table.offset, table.count * table.entry_size, "the table of segments");
  for (ByteCursor rest(entries, table.offset); !rest.at_end();) {
    ByteCursor entry = rest.take(table.entry_size);
    Segment segment{.type = entry.u32()};
    if (word_size_ == 8) entry.u32();  // the flags, which a 32-bit file has further on
    segment.offset = entry.pointer(word_size_);
    segment.address = entry.pointer(word_size_);
    entry.pointer(word_size_);  // the physical address
    segment.file_size = entry.pointer(word_size_);
    segment.memory_size = entry.pointer(word_size_);
    if (word_size_ == 4) entry.u32();
    segment.alignment = entry.pointer(word_size_);
    if (segment.type == loaded_type) loaded_.push_back(segment);
    if (segment.type == note_type && sections_.empty() && build_id_.empty()) {
      const std::string notes = bytes_at(segment.offset, std::min(segment.file_size, most_note_bytes), "a note");
      build_id_ = build_id_digits(build_id_in_notes(notes));
    }
  }
}

// objcopy --only-keep-debug empties the segments and moves them together, yet a trace speaks of offsets in the binary.
// A linker puts each segment at the first free offset that equals its address modulo its alignment, so we do that
// again. eu-strip leaves the binary's table as it was.
void ElfFile::restore_offsets() {
  const Section& text = *std::find_if(sections_.begin(), sections_.end(), [](const Section& one) {
    return one.name == ".text" && one.type == SectionType::no_bits;
  });
  const auto holds_text = [&](const Segment& segment) { return text.address - segment.address < segment.file_size; };
  if (std::any_of(loaded_.begin(), loaded_.end(), holds_text)) return;
  std::uint64_t free_offset = 0;
  for (Segment& segment : loaded_) {
    segment.offset = free_offset + (segment.address - free_offset) % std::max<std::uint64_t>(segment.alignment, 1);
    segment.file_size = segment.memory_size;
    free_offset = segment.offset + segment.file_size;
  }
}

std::optional<std::uint64_t> ElfFile::address_of(std::uint64_t offset) const {
  for (const Segment& segment : loaded_) {
    if (offset >= segment.offset && offset - segment.offset < segment.file_size)
      return offset - segment.offset + segment.address;
  }
  return std::nullopt;
}

const Section* ElfFile::section(std::string_view name) const {
  const std::string old_name = name.starts_with(".debug_") ? formatted(".z{}", name.substr(1)) : std::string(name);
  const auto found = std::find_if(sections_.begin(), sections_.end(), [&](const Section& one) {
    return (one.name == name || one.name == old_name) && one.type != SectionType::no_bits && one.size > 0;
  });
  return found == sections_.end() ? nullptr : &*found;
}

const Section* ElfFile::section(SectionType type) const {
  const auto found =
      std::find_if(sections_.begin(), sections_.end(), [&](const Section& one) { return one.type == type; });
  return found == sections_.end() ? nullptr : &*found;
}

const Section& ElfFile::linked_to(const Section& section) const {
  if (section.link == 0 || section.link >= sections_.size() || sections_[section.link].type == SectionType::no_bits)
    throw Error(formatted("the section {} refers to one that is missing", section.name));
  return sections_[section.link];
}

struct ElfFile::Packing {
  enum Method : std::uint8_t { none, zlib, zstd };
  Method method = none;
  std::uint64_t header_size = 0;
  std::uint64_t whole_size = 0;
};

ElfFile::Packing ElfFile::packing_of(const Section& section) const {
  const bool is_old_style = section.name.starts_with(".zdebug_");
  if (!section.is_compressed() && !is_old_style) {
    if (section.offset > storage_->size() || section.size > storage_->size() - section.offset)
      throw Error::at_offset(section.offset, "a section runs past the end of the file");
    return {.whole_size = section.size};
  }
  const std::string head =
      bytes_at(section.offset, std::min<std::uint64_t>(section.size, 3 * sizeof(std::uint64_t)), "a section");
  ByteCursor header(head, section.offset);
  Packing packing{Packing::zlib};
  if (is_old_style) {
    // "ZLIB", and then the size with its high byte first.
    for (const char byte : header.skip(4).bytes(8))
      packing.whole_size = packing.whole_size << 8 | static_cast<unsigned char>(byte);
  } else {
    const auto method = static_cast<std::uint32_t>(header.pointer(word_size_));
    if (method != Packing::zlib && method != Packing::zstd)
      header.fail(formatted("the section {} is compressed in an unknown way", section.name));
    packing.method = static_cast<Packing::Method>(method);
    packing.whole_size = header.pointer(word_size_);
    header.pointer(word_size_);  // the alignment
  }
  packing.header_size = header.position();
  if (packing.whole_size > limits::mebibyte && packing.whole_size / limits::inflation_ratio > section.size) {
    header.fail(formatted("the section {} would grow to more than {} times its size, which is the limit", section.name,
                          limits::inflation_ratio));
  }
  return packing;
}

std::uint64_t ElfFile::size_of(const Section& section) const { return packing_of(section).whole_size; }

void ElfFile::read(const Section& section, std::span<char> whole) const {
  const Packing packing = packing_of(section);
  std::size_t size = 0;
  if (packing.method == Packing::none) {
    size = storage_->read_at(section.offset, whole);
  } else {
    const std::string packed =
        bytes_at(section.offset + packing.header_size, section.size - packing.header_size, "a section");
    if (packing.method == Packing::zstd) {
      size = ZSTD_decompress(whole.data(), whole.size(), packed.data(), packed.size());
    } else {
      auto inflated = static_cast<uLongf>(whole.size());
      if (uncompress(reinterpret_cast<Bytef*>(whole.data()), &inflated, reinterpret_cast<const Bytef*>(packed.data()),
                     static_cast<uLong>(packed.size())) == Z_OK)
        size = inflated;
    }
  }
  if (size != whole.size()) {
    throw Error::at_offset(section.offset, formatted("the section {} does not give the {} bytes that it states",
                                                     section.name, whole.size()));
  }
}

std::string ElfFile::bytes_of(const Section& section) const {
  std::string bytes(size_of(section), '\0');
  read(section, bytes);
  return bytes;
}

std::optional<DebugLink> ElfFile::debug_link() const {
  const Section* link = section(".gnu_debuglink");
  if (link == nullptr) return std::nullopt;
  const std::string bytes = bytes_at(link->offset, std::min(link->size, most_link_bytes), "a section");
  const ByteCursor content(bytes, link->offset);
  const std::string_view path = ByteCursor(content).c_string();
  return DebugLink{.path = std::string(path), .checksum = content.at(padded_to_four(path.size() + 1)).u32()};
}

std::optional<DebugLink> ElfFile::shared_debug_link() const {
  const Section* link = section(".gnu_debugaltlink");
  if (link == nullptr) return std::nullopt;
  const std::string bytes = bytes_at(link->offset, std::min(link->size, most_link_bytes), "a section");
  ByteCursor content(bytes, link->offset);
  const std::string_view path = content.c_string();
  return DebugLink{.path = std::string(path), .build_id = build_id_digits(content.rest())};
}

std::uint32_t ElfFile::checksum() const {
  uLong sum = 0;
  for (std::uint64_t offset = 0; offset < storage_->size(); offset += limits::mebibyte) {
    const std::string bytes = storage_->bytes_at(offset, limits::mebibyte);
    sum = crc32(sum, reinterpret_cast<const Bytef*>(bytes.data()), static_cast<uInt>(bytes.size()));
  }
  return static_cast<std::uint32_t>(sum);
}

}  // namespace t2s::elf
