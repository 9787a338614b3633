// Names the code of Linux modules from their symbol tables, and adds inlined calls and lines from their DWARF.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trace2speedscope/symbols/demangle.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

class ElfSymbolizer : public Symbolizer {
 public:
  // An inlined function that has no mangled name is called by its bare one, as addr2line calls it. `adds_scopes` puts
  // its namespaces and types before that, so that it has the name of its copy that was not inlined.
  ElfSymbolizer(ElfFiles& files, bool adds_scopes, Diagnostics& diagnostics)
      : files_(files), adds_scopes_(adds_scopes), diagnostics_(diagnostics) {}

  void load(std::span<const CodeModule* const> modules) override;
  [[nodiscard]] bool has_symbols(const CodeModule& module) const override;
  void symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) override;

  // Which of the modules that were asked for lines have no DWARF, and what to do. Empty if all but the system's have
  // it.
  [[nodiscard]] std::string why_lines_are_missing() const;

 private:
  const DemangledName& demangled(std::string_view symbol);
  Frame frame_of(const SourceCall& call);
  void note_lack_of_dwarf(const CodeModule& module, ElfBinary& binary);

  ElfFiles& files_;
  bool adds_scopes_;
  Diagnostics& diagnostics_;
  Demangler demangler_;
  bool demangles_ = true;
  std::unordered_map<std::string, DemangledName> names_;
  std::string key_;
  std::deque<std::string> scoped_names_;  // of the last chain
  std::vector<SourceCall> calls_;
  std::map<const ElfBinary*, std::string> without_lines_;  // the module's name, or nothing if it is no concern
  bool warned_of_build_ = false;
};

}  // namespace t2s
