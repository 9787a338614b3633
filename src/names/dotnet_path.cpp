#include "dotnet_path.hpp"

#include <algorithm>
#include <cstdint>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

// Brackets at the start belong to the identifier, as in `<Load>d__1`. Later ones hold its generic arguments.
DotnetIdentifier parse_dotnet_identifier(std::string_view text, bool may_have_angle_arguments) {
  const std::size_t start = text.starts_with('<') ? after_brackets(text, 0) : 0;
  const std::size_t end = text.find_first_of("`[<", start);
  if (end == npos || text.substr(end) == "[]" || text.starts_with("operator ")) return {text};
  DotnetIdentifier identifier{text.substr(0, end)};
  const std::string_view generics = text.substr(end + 1);
  if (text[end] == '`') {
    const std::string_view arity = generics.substr(0, generics.find_first_not_of("0123456789"));
    identifier.type_parameters = parse_integer<std::uint16_t>(arity).value_or(0);
    identifier.is_type = true;
  } else if (text[end] == '<' && may_have_angle_arguments) {
    if (!generics.ends_with('>') || contains(generics, "…")) return {text};
    identifier.type_parameters = split_list(generics.substr(0, generics.size() - 1)).size();
  }
  return identifier;
}

// The length of the identifier that starts the text.
std::size_t dotnet_identifier_length(std::string_view text) {
  // The sign of an operator is no separator or bracket.
  if (text.starts_with("operator ")) return std::min(text.find('('), text.size());
  std::size_t start = 0;
  if (text.starts_with(".ctor") || text.starts_with(".cctor")) start = 1;
  if (text.starts_with('(')) start = after_brackets(text, 0);
  const std::size_t end = find_outside_brackets(text.substr(start), ".+/:(");
  return end == npos ? text.size() : start + end;
}

}  // namespace

DotnetPath parse_dotnet_path(std::string_view name) {
  DotnetPath path;
  constexpr std::size_t usual_length = 8;
  path.identifiers.reserve(usual_length);
  bool is_nested = false;
  while (true) {
    const std::string_view text = name.substr(0, dotnet_identifier_length(name));
    name.remove_prefix(text.size());
    const bool is_last = name.empty() || name.starts_with('(');
    const bool is_alias = text == "global";
    const bool ends_type = name.starts_with(':') && !is_alias;
    // Mono puts the arguments of the outer types after a nested type, and those of a generic method after the method.
    DotnetIdentifier identifier = parse_dotnet_identifier(trim_back(text), !is_last && !is_nested);
    const bool has_nested = name.starts_with('+') || name.starts_with('/');
    identifier.is_type = identifier.is_type || is_nested || has_nested || ends_type;
    path.identifiers.push_back(identifier);
    if (is_last) break;
    is_nested = has_nested;
    if (remove_prefix(name, "::")) continue;
    path.is_mono = path.is_mono || ends_type;
    name.remove_prefix(1);
  }
  if (!name.empty()) path.signature = name.substr(0, after_brackets(name, 0));
  return path;
}

}  // namespace t2s::names
