// Native and NGEN PDB files: from an offset in an image to the name of a function. See llvm/docs/PDB in LLVM.
#pragma once

#include <cstdint>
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
  };

  explicit Pdb(const MsfFile& file);

  // The procedure that holds the offset, or else the nearest public symbol below it. Its name is as the file has it.
  [[nodiscard]] const Symbol* find(std::uint32_t offset) const;
  [[nodiscard]] bool is_ngen() const { return is_ngen_; }
  [[nodiscard]] const std::vector<Symbol>& procedures() const { return procedures_; }
  [[nodiscard]] const std::vector<Symbol>& publics() const { return publics_; }

 private:
  struct Section {
    std::uint32_t start;
    std::uint32_t size;
    bool holds_code;
  };
  void read_sections(const MsfFile& file, ByteCursor debug_streams, ByteCursor section_map);
  void read_modules(const MsfFile& file, ByteCursor modules);
  void read_symbols(ByteCursor records);
  void read_procedure(const ByteCursor& record);
  void read_public(const ByteCursor& record);
  [[nodiscard]] const Section* section_numbered(std::uint16_t number) const;

  bool is_ngen_ = false;
  std::vector<Section> sections_;
  std::vector<Symbol> procedures_;
  std::vector<Symbol> publics_;
  // For an image that was rearranged after linking: from its offsets to those of the symbols.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> to_original_;
};

}  // namespace t2s
