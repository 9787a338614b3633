#include "kallsyms.hpp"

#include <optional>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::elf {
namespace {

struct KallsymsLine {
  std::uint64_t address = 0;
  char type = 0;  // as nm writes it; a capital is global
  std::string_view name;
  std::string_view module;
};

std::optional<KallsymsLine> parse_kallsyms_line(std::string_view line) {
  const auto address = parse_integer<std::uint64_t>(take_word(line), 16);
  const std::string_view type = take_word(line);
  const std::string_view name = take_word(line);
  if (!address || type.size() != 1 || name.empty()) return std::nullopt;
  std::string_view module = take_word(line);
  remove_prefix(module, "[");
  remove_suffix(module, "]");
  return KallsymsLine{*address, type.front(), name, module};
}

Binding binding_of(char type) {
  if (type == 'W') return Binding::weak;
  return type < 'a' ? Binding::global : Binding::local;
}

}  // namespace

bool Kallsyms::looks_like(std::string_view head) { return parse_kallsyms_line(take_until(head, '\n')).has_value(); }

Kallsyms::Kallsyms(std::string text) {
  bool has_addresses = false;
  std::uint64_t number = 0;
  for (std::string_view rest = kernel_.keep(std::move(text)); !rest.empty();) {
    ++number;
    const std::string_view raw = take_until(rest, '\n');
    const std::optional<KallsymsLine> line = parse_kallsyms_line(raw);
    if (!line && !trim(raw).empty()) throw Error::at_line(number, "expected an address, a type and a name");
    if (!line || !contains("TtWwDdBb", {&line->type, 1}) || line->name.starts_with('$')) continue;
    has_addresses = has_addresses || line->address != 0;
    SymbolTable& table = line->module.empty() ? kernel_ : modules_[line->module];
    table.add({.name = line->name, .start = line->address, .binding = binding_of(line->type)});
  }
  if (!has_addresses) throw Error("its addresses are hidden, as kernel.kptr_restrict does for most users but root");
  kernel_.sort();
  for (auto& [name, table] : modules_) table.sort();
}

SymbolTable* Kallsyms::module(std::string_view name) {
  const auto found = modules_.find(name);
  return found == modules_.end() ? nullptr : &found->second;
}

std::string kernel_module_name(std::string_view name) {
  return replace_all(name.substr(0, name.find(".ko")), "-", "_");
}

}  // namespace t2s::elf
