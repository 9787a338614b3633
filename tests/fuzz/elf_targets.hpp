// The fuzz targets for ELF files, their DWARF, and the kernel's list of symbols.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::test {

void read_elf(std::string_view bytes);
std::vector<std::string> elf_seeds();
void read_kallsyms(std::string_view bytes);
std::vector<std::string> kallsyms_seeds();

}  // namespace t2s::test
