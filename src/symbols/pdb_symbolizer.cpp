#include "trace2speedscope/symbols/pdb_symbolizer.hpp"

#include <set>
#include <string_view>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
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
  const auto bytes = static_cast<std::uint32_t>(offset.bytes) - (offset.is_return_address && !pdb->is_ngen() ? 1U : 0U);
  const Pdb::Symbol* symbol = pdb->find(bytes);
  if (symbol == nullptr || symbol->name.empty()) return;
  if (pdb->is_ngen()) {
    chain.push_back(precompiled_method(symbol->name));
    return;
  }
  const auto [name, is_new] = undecorated_names_.try_emplace(symbol);
  if (is_new) name->second = undecorate_msvc(symbol->name);
  chain.push_back({.name = name->second, .kind = FrameKind::native});
  if (module.shows_inlined_calls) add_calls(module, *pdb, bytes, chain);
}

// The procedure's frame is the last of the chain. Its name is sound even if the PDB's lines are not.
void PdbSymbolizer::add_calls(const CodeModule& module, const Pdb& pdb, std::uint32_t offset,
                              std::vector<Frame>& chain) {
  // Code of the system stays the system's wherever it was inlined.
  const FrameKind kind = module.kind == FrameKind::native ? FrameKind::inlined : module.kind;
  try {
    const std::vector<PdbCall> calls = sources_.try_emplace(&pdb, pdb).first->second.calls_at(offset);
    for (const PdbCall& call : calls) {
      if (&call != calls.data()) chain.push_back({.name = call.name, .kind = kind, .inlined = true});
      if (!module.wants_lines) continue;
      Frame& frame = chain.back();
      frame.file = call.start.file;
      frame.first_line = call.start.line;
      frame.line_file = call.point.file == call.start.file ? "" : call.point.file;
      frame.line = call.point.line;
    }
  } catch (const Error& error) {
    if (damaged_.insert(&pdb).second) {
      diagnostics_.warn(formatted("skipped some inlined calls and source lines, since the PDB of {} is damaged: {}",
                                  module.name, error.message()));
    }
  }
}

}  // namespace t2s
