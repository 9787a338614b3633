// Fedora, Red Hat and Android strip a binary's symbol table, but keep its functions in a small ELF file that is packed
// by xz into the section .gnu_debugdata.
#pragma once

#include <optional>

#include "elf_file.hpp"

namespace t2s::elf {

// Nothing if the file has none, and in a build without elfutils, which is what brings liblzma. Throws if it is damaged.
std::optional<ElfFile> mini_debug_info_of(const ElfFile& file);

}  // namespace t2s::elf
