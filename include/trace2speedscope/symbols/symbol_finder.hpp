// Finds the PDBs that a trace's samples need: in its archive, beside it, in folders and stores, and last on the servers
// that the user named. A portable PDB may also lie beside its assembly, or inside it. A file that does not fit is never
// used.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/symbols/pdb.hpp"
#include "trace2speedscope/symbols/portable_pdb.hpp"
#include "trace2speedscope/symbols/symbol_path.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

class SymbolFinder {
 public:
  using Progress = std::function<void(std::size_t done, std::size_t total)>;

  // `trace_path` is empty for a trace that was piped.
  SymbolFinder(SymbolOptions options, const Bundle& bundle, const std::string& trace_path, Diagnostics& diagnostics,
               Progress progress = {});

  void load(const std::set<PdbIdentity>& wanted);
  void load_portable(std::span<const CodeModule* const> assemblies);
  // These two are null unless it was found.
  [[nodiscard]] const Pdb* loaded(const PdbIdentity& pdb) const;
  [[nodiscard]] const PortablePdb* loaded_portable(const PdbIdentity& pdb) const;
  // Whether all that turned up was a file that does not fit, of which a warning has told.
  [[nodiscard]] bool skipped(const PdbIdentity& pdb) const { return rejections_.contains(pdb) && !has(pdb); }

 private:
  enum class Holder : std::uint8_t { pdb, assembly };
  using Open = std::function<std::shared_ptr<const Storage>()>;

  [[nodiscard]] bool has(const PdbIdentity& pdb) const { return loaded_.contains(pdb) || portable_.contains(pdb); }
  bool try_file(const PdbIdentity& wanted, const std::string& shown_name, Holder holder, const Open& open);
  bool try_path(const PdbIdentity& wanted, const std::string& path, Holder holder = Holder::pdb);
  bool search_archive(const PdbIdentity& wanted, const std::string& name, Holder holder);
  bool search_assembly(const PdbIdentity& wanted, const CodeModule& assembly);
  bool search_folder(const PdbIdentity& wanted, const std::string& folder);

  SymbolOptions options_;
  SymbolPath path_;
  const Bundle& bundle_;
  Diagnostics& diagnostics_;
  Progress progress_;
  std::map<PdbIdentity, Pdb> loaded_;
  std::map<PdbIdentity, PortablePdb> portable_;
  // Why files of the right name were passed over, to tell if no other turns up.
  std::map<PdbIdentity, std::string> rejections_;
};

}  // namespace t2s
