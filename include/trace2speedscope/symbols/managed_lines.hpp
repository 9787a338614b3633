// Source lines for .NET methods. The trace's IL-to-native map leads from an address to an offset in the IL, and the
// assembly's portable PDB from there to a line.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "trace2speedscope/symbols/symbol_finder.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

class ManagedLines {
 public:
  ManagedLines(SymbolFinder& finder, Diagnostics& diagnostics) : finder_(finder), diagnostics_(diagnostics) {}

  // As in Symbolizer. Modules that are no assemblies are passed over.
  void load(std::span<const CodeModule* const> modules);
  void add_source(const CompiledMethod& method, ModuleOffset offset, Frame& frame);

  // Which of the application's methods got no lines, and how to get them. Empty if there is nothing to say.
  [[nodiscard]] std::string why_lines_are_missing() const;
  // Whether a warning has named a PDB that was of another build, or damaged.
  [[nodiscard]] bool skipped_a_pdb() const { return !skipped_.empty(); }

 private:
  // The addresses of one method come in a row, so only its points are held.
  struct MethodPoints {
    const PortablePdb* pdb = nullptr;
    std::uint32_t token = 0;
    std::vector<SequencePoint> points{};
    // Whether the method only starts a state machine, and the points are those of that.
    bool is_stub = false;
  };

  void note_what_is_missing(const CompiledMethod& method, bool has_pdb, const Frame& frame);
  void read_points(const PortablePdb& pdb, std::uint32_t token);
  const std::string& path_of(std::uint32_t document);

  SymbolFinder& finder_;
  Diagnostics& diagnostics_;
  MethodPoints current_;
  std::map<std::pair<const PortablePdb*, std::uint32_t>, std::string> paths_;
  std::set<PdbIdentity> skipped_;
  // These hold the names of the application's assemblies, by why they lack lines.
  std::set<std::string> without_identity_;
  std::set<std::string> without_pdb_;
  std::set<std::string> without_map_;
  std::set<std::string> precompiled_;
};

}  // namespace t2s
