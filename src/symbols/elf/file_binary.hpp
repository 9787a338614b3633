// A module whose ELF file was found, or its debug file, or both.
#pragma once

#include <memory>
#include <optional>

#include "debug_info.hpp"
#include "dwarf_image.hpp"
#include "elf_search.hpp"
#include "symbol_table.hpp"

namespace t2s::elf {

class FileBinary : public ElfBinary {
 public:
  // `file` has been found for `wanted`. The search goes on for the parts that it lacks, when they are needed.
  FileBinary(const ElfFile& file, Wanted wanted, ElfSearch& search);

  // For a kernel, whose offsets are addresses that moved at boot. Returns false if it has no such symbol.
  bool place_kernel(std::string_view symbol, std::uint64_t recorded_address);
  // What is known of its debug file.
  [[nodiscard]] const Wanted& wanted() const { return wanted_; }
  [[nodiscard]] bool has(Part part) const { return has_part(file_, part); }

  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const override;
  std::optional<ElfSymbol> symbol_at(std::uint64_t offset) override;
  [[nodiscard]] ElfMachine machine() const override { return file_.machine(); }
  [[nodiscard]] std::uint64_t entry_point() const override { return file_.entry_point(); }
  [[nodiscard]] std::string bytes_at(std::uint64_t offset, std::size_t most) const override;
  Elf* elf() override;
  Dwarf* dwarf() override;
  void append_calls(std::uint64_t offset, CallDetail detail, std::vector<SourceCall>& calls) override;
  bool has_debug_info() override { return file_with(Part::debug_info) != nullptr; }

 private:
  const ElfFile* file_with(Part part);
  // Returns whether the work came to its end. If the file is damaged, a warning says that `part` was skipped.
  template <class Work>
  bool attempt(const ElfFile& file, std::string_view part, Work work) const;
  SymbolTable& symbols();
  void open_debug_file(bool with_lines);
  const ElfFile& shared_debug_file(const ElfFile& file, const DebugLink& link);

  const ElfFile& file_;
  Wanted wanted_;
  ElfSearch& search_;
  std::optional<std::uint64_t> kernel_shift_;
  // Each of these is empty until it is first needed, and holds null or nothing if the part is missing.
  std::optional<SymbolTable> symbols_;
  std::optional<std::unique_ptr<DwarfImage>> eh_frame_;
  std::optional<std::unique_ptr<DwarfImage>> debug_frame_;
  std::optional<std::unique_ptr<DebugInfo>> debug_info_;
  const ElfFile* debug_file_ = nullptr;
  bool debug_info_has_lines_ = false;
  bool symbols_are_damaged_ = false;
};

}  // namespace t2s::elf
