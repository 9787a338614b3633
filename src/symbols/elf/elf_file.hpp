// The headers, notes and sections of one little-endian ELF file, of 32 or 64 bits. The layouts are those of the System
// V ABI's chapters "Object Files" and "Program Loading". It needs no libelf, so it works on every system.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/io/source.hpp"
#include "trace2speedscope/symbols/elf_binary.hpp"

namespace t2s::elf {

enum class SectionType : std::uint32_t {  // NOLINT(performance-enum-size): a file may hold any value
  bits = 1,
  symbols = 2,
  strings = 3,
  relocations_with_addends = 4,
  note = 7,
  no_bits = 8,
  relocations = 9,
  dynamic_symbols = 11,
};

struct Section {
  std::string name;
  SectionType type{};
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t link = 0;
  std::uint64_t entry_size = 0;

  [[nodiscard]] bool is_loaded() const { return (flags & 0x2) != 0; }
  [[nodiscard]] bool is_code() const { return (flags & 0x4) != 0; }
  [[nodiscard]] bool is_compressed() const { return (flags & 0x800) != 0; }
};

// What a file says of another that holds its debug information, or a part of it.
struct DebugLink {
  std::string path;
  std::string build_id{};
  std::uint32_t checksum = 0;
};

// Whatever reads the file throws an Error if it is damaged.
class ElfFile {
 public:
  static bool has_signature(const Storage& storage);
  // `name` is what messages call it.
  ElfFile(std::shared_ptr<const Storage> storage, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Storage& storage() const { return *storage_; }
  [[nodiscard]] std::size_t word_size() const { return word_size_; }
  [[nodiscard]] ElfMachine machine() const { return machine_; }
  [[nodiscard]] std::uint64_t entry_point() const { return entry_point_; }
  // In lower-case hexadecimal digits; empty if it has none.
  [[nodiscard]] const std::string& build_id() const { return build_id_; }
  // False for a debug file, which keeps the headers of the code and drops its bytes.
  [[nodiscard]] bool has_code() const { return has_code_; }
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const;

  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  // These two find only sections whose bytes are in the file. The name .debug_x finds .zdebug_x too.
  [[nodiscard]] const Section* section(std::string_view name) const;
  [[nodiscard]] const Section* section(SectionType type) const;
  [[nodiscard]] const Section& linked_to(const Section& section) const;
  // These three undo a section's compression.
  [[nodiscard]] std::uint64_t size_of(const Section& section) const;
  void read(const Section& section, std::span<char> whole) const;
  [[nodiscard]] std::string bytes_of(const Section& section) const;

  // From .gnu_debuglink, with a checksum, and from .gnu_debugaltlink, which dwz writes with a build id.
  [[nodiscard]] std::optional<DebugLink> debug_link() const;
  [[nodiscard]] std::optional<DebugLink> shared_debug_link() const;
  // What a debug link records of its target.
  [[nodiscard]] std::uint32_t checksum() const;

 private:
  struct Segment {
    std::uint32_t type = 0;
    std::uint64_t offset = 0;
    std::uint64_t address = 0;
    std::uint64_t file_size = 0;
    std::uint64_t memory_size = 0;
    std::uint64_t alignment = 0;
  };
  struct Table {
    std::uint64_t offset = 0;
    std::uint64_t entry_size = 0;
    std::uint64_t count = 0;
  };
  struct Packing;

  [[nodiscard]] std::string bytes_at(std::uint64_t offset, std::uint64_t size, std::string_view what) const;
  void read_sections(Table table, std::uint32_t names_index);
  void read_segments(const Table& table);
  void restore_offsets();
  [[nodiscard]] Packing packing_of(const Section& section) const;

  std::shared_ptr<const Storage> storage_;
  std::string name_;
  std::size_t word_size_ = 0;
  ElfMachine machine_{};
  std::uint64_t entry_point_ = 0;
  std::string build_id_;
  bool has_code_ = true;
  std::vector<Section> sections_;
  std::vector<Segment> loaded_;
};

// The text that starts at that offset of a string table; empty if the offset lies outside.
std::string_view string_at(std::string_view table, std::uint64_t offset, std::size_t longest);

}  // namespace t2s::elf
