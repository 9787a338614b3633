#include "trace2speedscope/symbols/symbol_finder.hpp"

#include <algorithm>
#include <utility>

#include "embedded_pdb.hpp"
#include "symbol_download.hpp"
#include "symbol_store.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "whole_storage.hpp"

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
    if (!search_archive(pdb, pdb.name, Holder::pdb) && std::none_of(path_.folders.begin(), path_.folders.end(), has_it))
      missing.push_back(pdb);
  }
  for (const SymbolServer& server : path_.servers) {
    for (const PdbIdentity& pdb : download_pdbs(server, missing, options_.timeout_seconds, diagnostics_, progress_)) {
      try_path(pdb, join_path(store_folder(server.cache, pdb), pdb.name));
    }
    std::erase_if(missing, [this](const PdbIdentity& pdb) { return has(pdb); });
  }
  for (const PdbIdentity& pdb : missing) {
    if (rejections_.contains(pdb)) diagnostics_.warn(rejections_[pdb]);
  }
}

void SymbolFinder::load_portable(std::span<const CodeModule* const> assemblies) {
  std::set<PdbIdentity> wanted;
  std::set<std::pair<PdbIdentity, std::string>> searched;
  for (const CodeModule* assembly : assemblies) {
    if (!assembly->pdb) continue;
    const PdbIdentity pdb = assembly->pdb->as_portable();
    wanted.insert(pdb);
    if (!has(pdb) && searched.emplace(pdb, assembly->path).second) search_assembly(pdb, *assembly);
  }
  std::erase_if(wanted, [this](const PdbIdentity& pdb) { return has(pdb); });
  load(wanted);
}

// The paths are those of the machines that recorded and compiled, and this may be one of them.
bool SymbolFinder::search_assembly(const PdbIdentity& wanted, const CodeModule& assembly) {
  const std::string name(base_name(assembly.path));
  if (is_safe_local_path(assembly.path) && is_safe_assembly_name(name)) {
    if (is_safe_pdb_name(wanted.name) && try_path(wanted, join_path(folder_of(assembly.path), wanted.name)))
      return true;
    if (try_path(wanted, assembly.path, Holder::assembly)) return true;
  }
  if (is_safe_local_path(assembly.pdb_path) && is_safe_pdb_name(wanted.name) && try_path(wanted, assembly.pdb_path))
    return true;
  if (!is_safe_assembly_name(name)) return false;
  const auto has_it = [&](const std::string& folder) {
    const std::optional<std::string> path = find_in_folder(folder, name);
    return path && try_path(wanted, *path, Holder::assembly);
  };
  return search_archive(wanted, name, Holder::assembly) ||
         std::any_of(path_.folders.begin(), path_.folders.end(), has_it);
}

bool SymbolFinder::try_file(const PdbIdentity& wanted, const std::string& shown_name, Holder holder, const Open& open) {
  try {
    std::shared_ptr<const Storage> storage = open();
    if (holder == Holder::assembly) {
      std::optional<std::string> embedded = read_embedded_pdb(*storage);
      if (!embedded) return false;
      storage = memory_storage(std::move(*embedded));
    }
    if (wanted.is_portable()) {
      portable_.emplace(wanted, open_portable_pdb(*storage, wanted));
    } else {
      loaded_.emplace(wanted, open_windows_pdb(std::move(storage), wanted));
    }
    return true;
  } catch (const Error& error) {
    rejections_.try_emplace(wanted, formatted("skipped the symbols in {}: {}", shown_name, error.message()));
    return false;
  }
}

// A pipe or a device is never opened, since that could wait for ever. A path of a portable PDB may come from the trace,
// so the file is not unpacked either.
bool SymbolFinder::try_path(const PdbIdentity& wanted, const std::string& path, Holder holder) {
  const auto open = [&] { return wanted.is_portable() ? open_storage(path) : whole_storage(Content::open(path)); };
  return path_kind(path) == PathKind::file && try_file(wanted, path, holder, open);
}

bool SymbolFinder::search_archive(const PdbIdentity& wanted, const std::string& name, Holder holder) {
  if (!bundle_.from_archive) return false;
  const std::vector<const Member*> members = bundle_.companions.named(name);
  return std::any_of(members.begin(), members.end(), [&](const Member* member) {
    return try_file(wanted, member->name, holder, [&] { return whole_storage(member->open(false)); });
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

const PortablePdb* SymbolFinder::loaded_portable(const PdbIdentity& pdb) const {
  const auto found = portable_.find(pdb.as_portable());
  return found == portable_.end() ? nullptr : &found->second;
}

}  // namespace t2s
