// The layout of a symbol store, NAME.pdb/KEY/NAME.pdb.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/symbols/pdb.hpp"
#include "trace2speedscope/symbols/portable_pdb.hpp"

namespace t2s {

// A name from a trace becomes part of a path and of a URL only if it is one plain file name on every system.
bool is_safe_pdb_name(std::string_view name);
bool is_safe_assembly_name(std::string_view name);
// A whole path from a trace is looked at only if it is absolute and on this machine. Merely to ask about a network path
// would make Windows send the user's login to whoever wrote the trace.
bool is_safe_local_path(std::string_view path);
std::string store_key(const PdbIdentity& pdb);
std::string store_folder(const std::string& store, const PdbIdentity& pdb);
// A large store has one more tier of folders, named after the first two characters of NAME.
std::string first_tier_of(const std::string& name);

// The file of that name in a folder, in any letter case. In place of its folder, the user may have named the file.
std::optional<std::string> find_in_folder(const std::string& folder, const std::string& name);
// The files in a plain folder or a store that could be this PDB, going by their paths alone.
std::vector<std::string> find_in_store(const std::string& store, const PdbIdentity& pdb);

// These throw an error that says why, unless the file is that PDB.
Pdb open_windows_pdb(std::shared_ptr<const Storage> storage, const PdbIdentity& wanted);
PortablePdb open_portable_pdb(const Storage& storage, const PdbIdentity& wanted);

}  // namespace t2s
