// Names the code of Windows images, native or precompiled by NGEN, from their PDBs, and gives .NET methods their lines.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "trace2speedscope/symbols/managed_lines.hpp"
#include "trace2speedscope/symbols/symbol_finder.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

class PdbSymbolizer : public Symbolizer {
 public:
  PdbSymbolizer(SymbolFinder& finder, ManagedLines& lines) : finder_(finder), lines_(lines) {}

  void load(std::span<const CodeModule* const> modules) override;
  [[nodiscard]] bool has_symbols(const CodeModule& module) const override;
  void symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) override;
  void add_source(const CompiledMethod& method, ModuleOffset offset, Frame& frame) override {
    lines_.add_source(method, offset, frame);
  }

 private:
  [[nodiscard]] const Pdb* pdb_of(const CodeModule& module) const;

  SymbolFinder& finder_;
  ManagedLines& lines_;
  std::map<const Pdb::Symbol*, std::string> undecorated_names_;
};

}  // namespace t2s
