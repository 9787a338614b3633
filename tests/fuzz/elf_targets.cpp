#include "elf_targets.hpp"

#include <stdexcept>

#include "support/elf_builder.hpp"
#include "symbols/elf/debug_info.hpp"
#include "symbols/elf/elf_symbols.hpp"
#include "symbols/elf/kallsyms.hpp"
#include "symbols/elf/mini_debug_info.hpp"

namespace t2s::test {
namespace {

void look_up(elf::SymbolTable& table, std::uint64_t address) {
  const std::optional<ElfSymbol> symbol = table.find(address);
  if (symbol && address - symbol->start >= symbol->size)
    throw std::logic_error("a symbol that does not cover its address");
}

}  // namespace

void read_elf(std::string_view bytes) {
  const elf::ElfFile file(memory_storage(std::string(bytes)), "input");
  static_cast<void>(file.debug_link());
  static_cast<void>(file.shared_debug_link());
  static_cast<void>(elf::mini_debug_info_of(file));
  elf::SymbolTable table;
  elf::add_symbols(file, elf::SectionType::symbols, table);
  elf::add_symbols(file, elf::SectionType::dynamic_symbols, table);
  table.sort();
  elf::add_plt_entries(file, table);
  table.sort();
  const auto debug_info = file.section(".debug_info") == nullptr ? nullptr : elf::open_debug_info(file, nullptr, true);
  std::vector<SourceCall> calls;
  for (std::uint64_t offset = 0x200; offset < 0x380; offset += 8) {
    const std::uint64_t address = file.address_of(offset).value_or(offset);
    look_up(table, address);
    if (debug_info) debug_info->append_calls(address, {.lines = true, .scopes = true}, calls);
  }
}

std::vector<std::string> elf_seeds() {
  ElfSpec packed = elf_program();
  packed.is_debug_file = packed.compresses_sections = true;
  const ElfSpec library{
      .exported = {{"f", 0x300, 8}, {"_f", 0x300, 8}, {"g", 0x310, 0, ElfSymbolSpec::weak}},
      .imported = {"puts", "_Znwm"},
      .sections = {{".gnu_debuglink", debug_link_to("a.debug", "")}, {".gnu_debugaltlink", {"a\0id", 4}}}};
  ElfSpec narrow = library;
  narrow.word_size = 4;
  narrow.machine = 183;
  return {build_elf(elf_program()), build_elf(packed), build_elf(library), build_elf(narrow)};
}

void read_kallsyms(std::string_view bytes) {
  elf::Kallsyms list{std::string(bytes)};
  for (std::uint64_t address = 0; address < 0x100; address += 8) {
    look_up(list.kernel(), address);
    if (elf::SymbolTable* module = list.module("m")) look_up(*module, address);
  }
}

std::vector<std::string> kallsyms_seeds() { return {"10 T _text\n10 t start\n40 W f\n50 r data\n80 t g\t[m]\n"}; }

}  // namespace t2s::test
