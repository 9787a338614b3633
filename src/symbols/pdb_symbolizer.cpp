#include "trace2speedscope/symbols/pdb_symbolizer.hpp"

#include <set>

namespace t2s {

void PdbSymbolizer::load(std::span<const CodeModule* const> modules) {
  std::set<PdbIdentity> wanted;
  for (const CodeModule* module : modules) {
    if (module->pdb) wanted.insert(*module->pdb);
  }
  if (!wanted.empty()) finder_.load(wanted);
}

bool PdbSymbolizer::has_symbols(const CodeModule& module) const { return module.pdb.has_value(); }

void PdbSymbolizer::symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) {
  if (!module.pdb || offset.bytes > UINT32_MAX) return;
  const auto bytes = static_cast<std::uint32_t>(offset.bytes);
  if (const auto function = finder_.function_at(*module.pdb, bytes, offset.is_return_address))
    chain.push_back(*function);
}

}  // namespace t2s
