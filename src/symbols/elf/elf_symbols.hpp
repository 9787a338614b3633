// From the symbol tables of an ELF file to a SymbolTable. Both functions throw if the file is damaged.
#pragma once

#include "elf_file.hpp"
#include "symbol_table.hpp"

namespace t2s::elf {

// Adds the functions, objects and labels of one table, which is .symtab or .dynsym. A file may lack either.
void add_symbols(const ElfFile& file, SectionType type, SymbolTable& table);

// Adds `name@plt` for each stub through which the file calls a function of another. `table` must be sorted, since it
// names the stubs that lead to the file's own indirect functions, and has to be sorted again.
void add_plt_entries(const ElfFile& file, SymbolTable& table);

}  // namespace t2s::elf
