#include "trace2speedscope/symbols/pdb_symbolizer.hpp"

#include <set>
#include <string_view>

#include "trace2speedscope/symbols/undecorate_msvc.hpp"

namespace t2s {
namespace {

// NGEN names a symbol Type.Method(parameters)$#token.
Frame precompiled_method(std::string_view symbol) {
  const std::string_view text = symbol.substr(0, symbol.find("$#"));
  const std::string_view name = text.substr(0, text.find('('));
  return {.name = name, .signature = text.substr(name.size()), .kind = FrameKind::managed};
}

}  // namespace

void PdbSymbolizer::load(std::span<const CodeModule* const> modules) {
  std::set<PdbIdentity> wanted;
  for (const CodeModule* module : modules) {
    if (module->pdb && !module->is_assembly) wanted.insert(*module->pdb);
  }
  if (!wanted.empty()) finder_.load(wanted);
  lines_.load(modules);
}

const Pdb* PdbSymbolizer::pdb_of(const CodeModule& module) const {
  return module.pdb ? finder_.loaded(*module.pdb) : nullptr;
}

bool PdbSymbolizer::has_symbols(const CodeModule& module) const { return pdb_of(module) != nullptr; }

void PdbSymbolizer::symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) {
  const Pdb* pdb = pdb_of(module);
  if (pdb == nullptr || offset.bytes > UINT32_MAX) return;
  // A call that never returns can be the last instruction of its function. PerfView's figures for precompiled .NET
  // code take addresses as they are.
  const auto bytes = static_cast<std::uint32_t>(offset.bytes);
  const Pdb::Symbol* symbol = pdb->find(offset.is_return_address && !pdb->is_ngen() ? bytes - 1 : bytes);
  if (symbol == nullptr || symbol->name.empty()) return;
  if (pdb->is_ngen()) {
    chain.push_back(precompiled_method(symbol->name));
    return;
  }
  const auto [name, is_new] = undecorated_names_.try_emplace(symbol);
  if (is_new) name->second = undecorate_msvc(symbol->name);
  chain.push_back({.name = name->second, .kind = FrameKind::native});
}

}  // namespace t2s
