// The layout of a symbol store, NAME.pdb/KEY/NAME.pdb, and downloads into one.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/symbols/symbol_finder.hpp"

namespace t2s {

// A name from a trace becomes part of a path and of a URL only if it is one plain file name on every system.
bool is_safe_pdb_name(std::string_view name);
std::string store_key(const PdbIdentity& pdb);
std::string store_folder(const std::string& store, const PdbIdentity& pdb);

// Throws an error that says why, unless the file is that PDB.
void check_identity(const MsfFile& file, const PdbIdentity& wanted);

// Fetches several at once into the server's cache, and returns those that are now there. Trouble is a warning.
std::vector<PdbIdentity> download_pdbs(const SymbolServer& server, const std::vector<PdbIdentity>& wanted,
                                       int timeout_seconds, Diagnostics& diagnostics,
                                       const SymbolFinder::Progress& progress);

}  // namespace t2s
