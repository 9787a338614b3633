// Finds the PDBs that a trace's samples need: in its archive, beside it, in folders and stores, and last on the servers
// that the user named. A file that does not fit is never used.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/symbols/pdb.hpp"
#include "trace2speedscope/symbols/symbol_path.hpp"

namespace t2s {

class SymbolFinder {
 public:
  using Progress = std::function<void(std::size_t done, std::size_t total)>;

  // `trace_path` is empty for a trace that was piped.
  SymbolFinder(SymbolOptions options, const Bundle& bundle, const std::string& trace_path, Diagnostics& diagnostics,
               Progress progress = {});

  void load(const std::set<PdbIdentity>& wanted);
  // Null unless load() found it.
  [[nodiscard]] const Pdb* loaded(const PdbIdentity& pdb) const;

 private:
  bool try_file(const PdbIdentity& wanted, const std::string& shown_name, const std::function<Content()>& open);
  bool try_path(const PdbIdentity& wanted, const std::string& path);
  bool search_archive(const PdbIdentity& wanted);
  bool search_folder(const PdbIdentity& wanted, const std::string& folder);

  SymbolOptions options_;
  SymbolPath path_;
  const Bundle& bundle_;
  Diagnostics& diagnostics_;
  Progress progress_;
  std::map<PdbIdentity, Pdb> loaded_;
  // Why files of the right name were passed over, to tell if no other turns up.
  std::map<PdbIdentity, std::string> rejections_;
};

}  // namespace t2s
