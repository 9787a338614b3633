// The kernel's list of its symbols, as /proc/kallsyms gives it:
//
//   ffffffff81000000 T _text
//   ffffffffc0a01010 t nft_do_chain	[nf_tables]
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "symbol_table.hpp"

namespace t2s::elf {

class Kallsyms {
 public:
  static bool looks_like(std::string_view head);
  // Throws if a line is malformed, or if the addresses were hidden from whoever read the list.
  explicit Kallsyms(std::string text);

  SymbolTable& kernel() { return kernel_; }
  // Null if the module has no symbols here.
  SymbolTable* module(std::string_view name);

 private:
  SymbolTable kernel_;  // which keeps the text for all
  std::map<std::string_view, SymbolTable> modules_;
};

// What the kernel calls the module that perf calls nf-tables.ko.xz: nf_tables.
std::string kernel_module_name(std::string_view name);

}  // namespace t2s::elf
