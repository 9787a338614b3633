// The layout of a symbol store, NAME.pdb/KEY/NAME.pdb.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/symbols/msf_file.hpp"

namespace t2s {

// A name from a trace becomes part of a path and of a URL only if it is one plain file name on every system.
bool is_safe_pdb_name(std::string_view name);
std::string store_key(const PdbIdentity& pdb);
std::string store_folder(const std::string& store, const PdbIdentity& pdb);
// A large store has one more tier of folders, named after the first two characters of NAME.
std::string first_tier_of(const std::string& name);

// The files in a plain folder or a store that could be this PDB, going by their paths alone.
std::vector<std::string> find_in_store(const std::string& store, const PdbIdentity& pdb);

// Throws an error that says why, unless the file is that PDB.
void check_identity(const MsfFile& file, const PdbIdentity& wanted);

}  // namespace t2s
