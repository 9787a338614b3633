// Gives each module to the symbolizer for its kind of file. A nettrace of Linux has both kinds.
#pragma once

#include <span>
#include <vector>

#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

class SymbolizerByFormat : public Symbolizer {
 public:
  SymbolizerByFormat(Symbolizer& elf, Symbolizer& pdb) : elf_(elf), pdb_(pdb) {}

  void load(std::span<const CodeModule* const> modules) override {
    std::vector<const CodeModule*> of_elf;
    std::vector<const CodeModule*> of_pdb;
    for (const CodeModule* module : modules) (module->is_elf ? of_elf : of_pdb).push_back(module);
    elf_.load(of_elf);
    pdb_.load(of_pdb);
  }
  [[nodiscard]] bool has_symbols(const CodeModule& module) const override { return of(module).has_symbols(module); }
  void symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) override {
    of(module).symbolize(module, offset, chain);
  }
  void add_source(const CompiledMethod& method, ModuleOffset offset, Frame& frame) override {
    pdb_.add_source(method, offset, frame);
  }

 private:
  [[nodiscard]] Symbolizer& of(const CodeModule& module) const { return module.is_elf ? elf_ : pdb_; }

  Symbolizer& elf_;
  Symbolizer& pdb_;
};

}  // namespace t2s
