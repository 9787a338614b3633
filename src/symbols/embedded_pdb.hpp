// The portable PDB that a compiler put inside an assembly. See PE-COFF.md in dotnet/runtime.
#pragma once

#include <optional>
#include <string>

#include "trace2speedscope/io/source.hpp"

namespace t2s {

// Nothing if the assembly has none. Throws if it is damaged, or no assembly at all.
std::optional<std::string> read_embedded_pdb(const Storage& assembly);

}  // namespace t2s
