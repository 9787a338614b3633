#include <algorithm>
#include <array>
#include <utility>

#include "itanium.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/symbols/symbol_names.hpp"

namespace t2s {
namespace {

bool is_rust_hash(std::string_view part) {
  return part.size() == 17 && part[0] == 'h' && std::all_of(part.begin() + 1, part.end(), is_hex_digit);
}

void append_rust_escape(std::string_view code, std::string& name) {
  constexpr std::array<std::pair<std::string_view, char>, 8> escapes{
      {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}}};
  for (const auto& [escape, character] : escapes) {
    if (code == escape) name += character;
  }
  if (remove_prefix(code, "u")) append_utf8(parse_integer<std::uint16_t>(code, 16).value_or('?'), name);
}

// _ZN, then parts that each start with their length, the last being a hash.
std::optional<std::string> demangle_legacy_rust(std::string_view symbol) {
  if (!remove_prefix(symbol, "_ZN")) return std::nullopt;
  std::string name;
  while (true) {
    const std::string_view digits = symbol.substr(0, symbol.find_first_not_of("0123456789"));
    const auto length = parse_integer<std::uint16_t>(digits);
    if (!length || digits.size() + *length >= symbol.size()) return std::nullopt;
    std::string_view part = symbol.substr(digits.size(), *length);
    symbol.remove_prefix(digits.size() + part.size());
    if (symbol.starts_with('E')) return is_rust_hash(part) && !name.empty() ? std::optional(name) : std::nullopt;
    if (!name.empty()) name += "::";
    if (part.starts_with("_$")) part.remove_prefix(1);
    while (!part.empty()) {
      name += replace_all(take_until(part, '$'), "..", "::");
      append_rust_escape(take_until(part, '$'), name);
    }
  }
}

std::string_view without_parameters(std::string_view name) {
  name = name.substr(0, name.find(" [clone "));
  int depth = 0;
  for (std::size_t at = name.rfind(')') + 1; at-- > 0;) {
    if (depth == 0 && name.find_first_of(":>}", at) != npos) break;
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) return name.substr(0, at);
  }
  return name;
}

// Only the name of a template carries a return type: whatever precedes the last blank outside all brackets.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  const std::string_view searched = name.substr(0, name.find("operator"));
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < searched.size(); ++at) {
    if (contains("<({[", searched.substr(at, 1))) ++depth;
    if (contains(">)}]", searched.substr(at, 1))) --depth;
    if (searched[at] == ' ' && depth == 0) start = at + 1;
  }
  return name.substr(start);
}

}  // namespace

std::string demangle(std::string_view symbol) {
  // The toolchain's demangler recurses on the length of a name.
  constexpr std::size_t longest = 1024;
  if (!symbol.starts_with("_Z") || symbol.size() > longest) return std::string(symbol);
  if (auto rust = demangle_legacy_rust(symbol)) return std::move(*rust);
  const std::string_view mangled = symbol.substr(0, symbol.find('@'));
  const std::optional<std::string> full = demangle_itanium(mangled);
  if (!full) return std::string(symbol);
  return std::string(without_return_type(without_parameters(*full))) += symbol.substr(mangled.size());
}

}  // namespace t2s
