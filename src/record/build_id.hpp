// The build id of an ELF file, as bytes. It is empty for a file that has none, is damaged, or is no ELF file.
#pragma once

#include <string>

#include "trace2speedscope/io/file.hpp"

namespace t2s::record {

std::string build_id_of(const File& file);

}  // namespace t2s::record
