// Names the code of Windows images, native or precompiled by NGEN, from their PDBs. Native code also gets its inlined
// calls and lines where its module asks for them, and .NET methods get their lines.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "trace2speedscope/symbols/managed_lines.hpp"
#include "trace2speedscope/symbols/pdb_sources.hpp"
#include "trace2speedscope/symbols/symbol_finder.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

class PdbSymbolizer : public Symbolizer {
 public:
  PdbSymbolizer(SymbolFinder& finder, ManagedLines& lines, Diagnostics& diagnostics)
      : finder_(finder), lines_(lines), diagnostics_(diagnostics) {}

  void load(std::span<const CodeModule* const> modules) override;
  [[nodiscard]] bool has_symbols(const CodeModule& module) const override;
  void symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) override;
  void add_source(const CompiledMethod& method, ModuleOffset offset, Frame& frame) override {
    lines_.add_source(method, offset, frame);
  }

 private:
  [[nodiscard]] const Pdb* pdb_of(const CodeModule& module) const;
  void add_calls(const CodeModule& module, const Pdb& pdb, std::uint32_t offset, std::vector<Frame>& chain);

  SymbolFinder& finder_;
  ManagedLines& lines_;
  Diagnostics& diagnostics_;
  std::map<const Pdb::Symbol*, std::string> undecorated_names_;
  std::map<const Pdb*, PdbSources> sources_;
  std::set<const Pdb*> damaged_;
};

}  // namespace t2s
