#ifdef T2S_HAS_DWARF
#include "dwarf_scopes.hpp"

#include <algorithm>
#include <functional>

#include "dwarf_entries.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::elf {
namespace {

// Follows an instance to its function, and a definition to its declaration, which alone stands in the right scope.
Dwarf_Die declaration_of(Dwarf_Die entry) {
  constexpr int most_steps = 8;
  for (int step = 0; step < most_steps; ++step) {
    Dwarf_Attribute reference;
    Dwarf_Die target;
    const bool refers = dwarf_attr(&entry, DW_AT_abstract_origin, &reference) != nullptr ||
                        dwarf_attr(&entry, DW_AT_specification, &reference) != nullptr;
    if (!refers || dwarf_formref_die(&reference, &target) == nullptr) break;
    entry = target;
  }
  return entry;
}

// As the demangler spells it. DWARF does not say which lambda of its function one is, nor whether a type is a lambda.
std::string_view scope_name(Dwarf_Die& scope, bool in_function) {
  const int tag = dwarf_tag(&scope);
  const std::string_view name = text_of(scope, DW_AT_name);
  if (tag == DW_TAG_namespace) return name.empty() ? "(anonymous namespace)" : name;
  if (tag == DW_TAG_subprogram) return name;
  if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type && tag != DW_TAG_union_type) return {};
  if (!name.empty()) return name;
  return in_function ? "{lambda()#1}" : "{unnamed type#1}";
}

}  // namespace

// Innermost first, without the unit. An entry does not know its parent, but it lies after it and before its next
// sibling.
std::vector<Dwarf_Die> DwarfScopes::parents_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> parents;
  Dwarf_Die scope;
  if (dwarf_diecu(&entry, &scope, nullptr, nullptr) == nullptr) return parents;
  while (parents.size() < deepest_entry) {
    const auto [known, is_new] = children_.try_emplace(scope.addr);
    std::vector<Dwarf_Die>& children = known->second;
    if (is_new) for_each_child(scope, [&](Dwarf_Die& child) { children.push_back(child); });
    const auto after =
        std::upper_bound(children.begin(), children.end(), entry,
                         [](const Dwarf_Die& a, const Dwarf_Die& b) { return std::less()(a.addr, b.addr); });
    if (after == children.begin() || (after - 1)->addr == entry.addr) break;
    scope = *(after - 1);
    parents.push_back(scope);
  }
  std::reverse(parents.begin(), parents.end());
  return parents;
}

const DwarfScopes::Scopes& DwarfScopes::of(Dwarf_Die function) {
  constexpr int most_nested_functions = 16;
  constexpr std::size_t longest_path = 64 * limits::kibibyte;
  function = declaration_of(function);
  const auto [known, is_new] = scopes_.try_emplace(function.addr);
  Scopes& scopes = known->second;
  if (!is_new) return scopes;
  const auto is_function = [](Dwarf_Die& entry) { return dwarf_tag(&entry) == DW_TAG_subprogram; };
  for (int nesting = 0; nesting < most_nested_functions; ++nesting) {
    std::vector<Dwarf_Die> parents = parents_of(function);
    const auto outer = std::find_if(parents.begin(), parents.end(), is_function);
    const bool in_function = outer != parents.end();
    if (in_function) scopes.outer_function = linkage_name_of(*outer);
    // A function with no mangled name is one more scope, and its own scopes are those of its declaration.
    const bool goes_on = in_function && scopes.outer_function.empty();
    for (auto scope = parents.begin(); scope != (goes_on ? outer + 1 : outer); ++scope) {
      const std::string_view name = scope_name(*scope, in_function);
      if (!name.empty() && scopes.path.size() < longest_path) scopes.path.insert(0, formatted("{}::", name));
    }
    if (!goes_on) break;
    function = declaration_of(*outer);
  }
  return scopes;
}

}  // namespace t2s::elf
#endif
