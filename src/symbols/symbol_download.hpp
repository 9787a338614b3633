// Downloads PDBs from a symbol server into the store that is its cache.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"
#include "trace2speedscope/symbols/symbol_path.hpp"

namespace t2s {

// Fetches several at once, and returns those that are then in the cache. Trouble is a warning.
std::vector<PdbIdentity> download_pdbs(const SymbolServer& server, const std::vector<PdbIdentity>& wanted,
                                       int timeout_seconds, Diagnostics& diagnostics,
                                       const std::function<void(std::size_t done, std::size_t total)>& progress);

}  // namespace t2s
