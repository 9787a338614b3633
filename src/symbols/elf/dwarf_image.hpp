// Some sections of an ELF file, copied into a small file in memory that libdw then opens.
//
// libdw never sees the real file. It would unpack every debug section, most of which we do not need; it cannot unpack
// zstd in the oldest version that we support; and it would open whatever path .gnu_debugaltlink names, even a pipe.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "elf_file.hpp"

namespace t2s::elf {

#ifdef T2S_HAS_DWARF
constexpr bool reads_dwarf = true;
#else
constexpr bool reads_dwarf = false;
#endif

class DwarfImage {
 public:
  // The file may lack any of the sections. Throws if one is damaged.
  DwarfImage(const ElfFile& file, std::span<const std::string_view> section_names);

  // Both are null in a build that reads no DWARF.
  [[nodiscard]] Elf* elf() const { return elf_.get(); }
  // Throws if libdw refuses the sections.
  Dwarf* dwarf();

 private:
  // Not a string, which would fill hundreds of megabytes with zeros first.
  std::unique_ptr<char[]> bytes_;  // NOLINT(modernize-avoid-c-arrays)
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, nullptr};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, nullptr};
};

}  // namespace t2s::elf
