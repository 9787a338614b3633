#include "trace2speedscope/symbols/symbol_finder.hpp"

#include <algorithm>
#include <utility>

#include "symbol_download.hpp"
#include "symbol_store.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

SymbolFinder::SymbolFinder(SymbolOptions options, const Bundle& bundle, const std::string& trace_path,
                           Diagnostics& diagnostics, Progress progress)
    : options_(std::move(options)),
      path_(parse_symbol_path(options_)),
      bundle_(bundle),
      diagnostics_(diagnostics),
      progress_(std::move(progress)) {
  if (trace_path.empty()) return;
  // Where PerfView unpacks an archive's PDBs, and where WPR leaves those of precompiled code.
  const std::string folder = folder_of(trace_path);
  path_.folders.insert(path_.folders.begin(), {folder, join_path(folder, "symbols"), trace_path + ".NGENPDB"});
}

void SymbolFinder::load(const std::set<PdbIdentity>& wanted) {
  std::vector<PdbIdentity> missing;
  for (const PdbIdentity& pdb : wanted) {
    if (!is_safe_pdb_name(pdb.name)) {
      if (!pdb.name.empty())
        diagnostics_.warn(formatted("did not look for the PDB '{}': that is no plain file name", pdb.name));
      continue;
    }
    const auto has_it = [&](const std::string& folder) { return search_folder(pdb, folder); };
    if (!search_archive(pdb) && std::none_of(path_.folders.begin(), path_.folders.end(), has_it))
      missing.push_back(pdb);
  }
  for (const SymbolServer& server : path_.servers) {
    for (const PdbIdentity& pdb : download_pdbs(server, missing, options_.timeout_seconds, diagnostics_, progress_)) {
      try_path(pdb, join_path(store_folder(server.cache, pdb), pdb.name));
    }
    std::erase_if(missing, [this](const PdbIdentity& pdb) { return loaded_.contains(pdb); });
  }
  for (const PdbIdentity& pdb : missing) {
    if (rejections_.contains(pdb)) diagnostics_.warn(rejections_[pdb]);
  }
}

bool SymbolFinder::try_file(const PdbIdentity& wanted, const std::string& shown_name,
                            const std::function<Content()>& open) {
  try {
    Diagnostics unpacking;
    const MsfFile file(open().storage(unpacking));
    if (const Diagnostic* damage = unpacking.first_damage()) throw Error(damage->text);
    check_identity(file, wanted);
    loaded_.emplace(wanted, Pdb(file));
    return true;
  } catch (const Error& error) {
    rejections_.try_emplace(wanted, formatted("skipped the symbols in {}: {}", shown_name, error.message()));
    return false;
  }
}

bool SymbolFinder::try_path(const PdbIdentity& wanted, const std::string& path) {
  return path_kind(path) == PathKind::file && try_file(wanted, path, [&] { return Content::open(path); });
}

bool SymbolFinder::search_archive(const PdbIdentity& wanted) {
  if (!bundle_.from_archive) return false;
  const std::vector<const Member*> members = bundle_.companions.named(wanted.name);
  return std::any_of(members.begin(), members.end(), [&](const Member* member) {
    return try_file(wanted, member->name, [&] { return member->open(false); });
  });
}

bool SymbolFinder::search_folder(const PdbIdentity& wanted, const std::string& folder) {
  const std::vector<std::string> paths = find_in_store(folder, wanted);
  return std::any_of(paths.begin(), paths.end(), [&](const std::string& path) { return try_path(wanted, path); });
}

const Pdb* SymbolFinder::loaded(const PdbIdentity& pdb) const {
  const auto found = loaded_.find(pdb);
  return found == loaded_.end() ? nullptr : &found->second;
}

}  // namespace t2s
