// Native and NGEN PDB files: from an offset in an image to the name of a function. See llvm/docs/PDB in LLVM.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "trace2speedscope/symbols/msf_file.hpp"

namespace t2s {

class Pdb {
 public:
  struct Symbol {
    std::uint32_t start = 0;
    std::uint32_t end = 0;  // of a public symbol, the end of its section
    std::string name;
    // Of a procedure: the index of its module, and where its record starts in that module's stream.
    std::optional<std::uint32_t> module{};
    std::uint32_t record = 0;
  };
  // One object file. Its stream holds its symbols, lines in a form from before 2002, and then its lines.
  struct Module {
    std::string name;
    std::uint16_t stream = 0;
    std::uint32_t symbols_size = 0;
    std::uint32_t old_lines_size = 0;
    std::uint32_t lines_size = 0;
  };

  explicit Pdb(const MsfFile& file);

  // The procedure that holds the offset, or else the nearest public symbol below it. Its name is as the file has it.
  [[nodiscard]] const Symbol* find(std::uint32_t offset) const;
  [[nodiscard]] bool is_ngen() const { return is_ngen_; }
  [[nodiscard]] const std::vector<Symbol>& procedures() const { return procedures_; }
  [[nodiscard]] const std::vector<Symbol>& publics() const { return publics_; }

  // The rest is for PdbSources. The file is kept open only if some module has lines.
  [[nodiscard]] const MsfFile* file() const { return file_ ? &*file_ : nullptr; }
  [[nodiscard]] const std::vector<Module>& modules() const { return modules_; }
  // Symbols and lines go by the layout that the linker made, which some images no longer have.
  [[nodiscard]] std::optional<std::uint32_t> original_offset(std::uint32_t offset) const;
  [[nodiscard]] std::optional<std::uint32_t> section_start(std::uint16_t number) const;

 private:
  struct Section {
    std::uint32_t start;
    std::uint32_t size;
    bool holds_code;
  };
  void read_sections(const MsfFile& file, ByteCursor debug_streams, ByteCursor section_map);
  void read_modules(const MsfFile& file, ByteCursor modules);
  void read_symbols(ByteCursor records, std::optional<std::uint32_t> module);
  void read_procedure(const ByteCursor& record, std::optional<std::uint32_t> module, std::size_t position);
  void read_public(const ByteCursor& record);
  [[nodiscard]] const Section* section_numbered(std::uint16_t number) const;

  bool is_ngen_ = false;
  std::optional<MsfFile> file_;
  std::vector<Module> modules_;
  std::vector<Section> sections_;
  std::vector<Symbol> procedures_;
  std::vector<Symbol> publics_;
  // For an image that was rearranged after linking: from its offsets to those of the symbols.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> to_original_;
};

}  // namespace t2s
