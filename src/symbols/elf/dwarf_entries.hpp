// Short ways to ask libdw about one debugging information entry.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <string_view>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::elf {

// Compilers nest entries some tens deep. libdw passes over an entry's children to reach its sibling, so a walk costs
// the size of the tree times its depth.
constexpr int deepest_entry = 400;

[[noreturn]] inline void fail_dwarf(Dwarf_Die& entry, std::string_view cause) {
  throw Error(formatted("the DWARF entry at {:#x} is damaged: {}", dwarf_dieoffset(&entry), cause));
}

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {  // NOLINT(misc-no-recursion): its callers bound the depth
  Dwarf_Die child;
  int status = dwarf_child(&parent, &child);
  for (; status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
  if (status < 0) fail_dwarf(parent, dwarf_errmsg(-1));
}

// These two look at the entry, and then at those that it is an instance or the definition of.
inline std::string_view text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text == nullptr ? "" : text;
}

inline std::uint32_t number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) == 0
             ? static_cast<std::uint32_t>(number)
             : 0;
}

inline std::string_view linkage_name_of(Dwarf_Die& entry) {
  const std::string_view name = text_of(entry, DW_AT_linkage_name);
  return name.empty() ? text_of(entry, DW_AT_MIPS_linkage_name) : name;
}

}  // namespace t2s::elf
