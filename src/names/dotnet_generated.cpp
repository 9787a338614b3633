#include "dotnet_generated.hpp"

#include <algorithm>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

using GeneratedKind = GeneratedName::Kind;

// A file-local type is `<File>F`, the SHA-256 of the file's path, two underscores and the type's own name.
GeneratedName parse_file_local(std::string_view file, std::string_view rest) {
  const std::size_t hash_end = rest.find("__");
  if (hash_end == npos || !std::all_of(rest.begin(), rest.begin() + hash_end, is_hex_digit)) return {};
  std::string_view type = rest.substr(hash_end + 2);
  // The generator of regular expressions numbers its types across the whole assembly.
  if (file == "RegexGenerator_g" && without_final_digits(type).ends_with('_')) {
    type = without_final_digits(type);
    type.remove_suffix(1);
  }
  return {GeneratedKind::file_local, type, file};
}

// These have the form `<>x__...`, because they belong to no one method.
GeneratedName parse_ownerless(std::string_view rest) {
  if (rest == "c" || rest.starts_with("c__")) return {GeneratedKind::closure_class};
  if (rest.starts_with("m__")) return {GeneratedKind::lambda};
  if (rest.starts_with("f__Anon") || rest.starts_with("__AnonType"))
    return {GeneratedKind::renamed, "(anonymous type)"};
  if (remove_prefix(rest, "z__") || remove_prefix(rest, "y__"))
    return {GeneratedKind::renamed, without_final_digits(rest)};
  return {starts_upper(rest) || rest.starts_with("o__") ? GeneratedKind::wrapper : GeneratedKind::helper};
}

// C# writes `<Method>`, a letter for the kind, and a suffix. The forms with `c__` and `m__` are those of Mono's
// compiler.
GeneratedName parse_csharp(std::string_view identifier) {
  const std::size_t end = after_brackets(identifier, 0);
  if (identifier[end - 1] != '>') return {};
  const std::string_view method = identifier.substr(1, end - 2);
  std::string_view rest = identifier.substr(end);
  if (method.empty()) return parse_ownerless(rest);
  if (rest == "d" || rest.starts_with("d__") || rest.starts_with("c__async") || rest.starts_with("c__Iterator"))
    return {GeneratedKind::state_machine, method};
  if (rest.starts_with("c__")) return {GeneratedKind::closure_class, method};
  if (rest.starts_with("b__") || rest.starts_with("m__")) return {GeneratedKind::lambda, method};
  if (remove_prefix(rest, "g__")) return {GeneratedKind::local_function, method, take_until(rest, '|')};
  if (rest.starts_with('F')) return parse_file_local(method, rest);
  // An extension block becomes the types `<G>$hash` and `<M>$hash`, and F# keeps a file's code in `<StartupCode$App>`.
  if ((rest.starts_with('$') && rest.size() > 1) || method.starts_with("StartupCode$")) return {GeneratedKind::wrapper};
  if (rest == "$" || method == "Main" || method == "Module" || method == "PrivateImplementationDetails")
    return {GeneratedKind::renamed, method};
  return {};
}

GeneratedName parse_visual_basic(std::string_view identifier) {
  if (identifier.starts_with("_Closure$__")) return {GeneratedKind::closure_class};
  if (identifier.starts_with("_Lambda$__")) return {GeneratedKind::lambda};
  if (identifier.starts_with("VB$Anonymous")) return {GeneratedKind::renamed, "(anonymous type)"};
  if (!remove_prefix(identifier, "VB$StateMachine_")) return {};
  // The method's number comes before its name. A lambda has no such number.
  take_until(identifier, '_');
  if (identifier.starts_with("__Lambda$")) identifier.remove_prefix(1);
  return {GeneratedKind::state_machine, identifier};
}

// F# writes the name of the binding, `@` and a line, as in `total@12-1`.
GeneratedName parse_fsharp(std::string_view identifier) {
  std::string_view binding = take_until(identifier, '@');
  if (identifier.empty()) return {GeneratedKind::renamed, binding};
  if (!is_digit(identifier.front())) return {};
  remove_suffix(binding, "$cont");
  const bool has_no_binding = binding == "clo" || binding.starts_with("Pipe #");
  return {GeneratedKind::fsharp_closure, has_no_binding ? std::string_view() : binding};
}

}  // namespace

GeneratedName parse_generated_name(std::string_view identifier) {
  if (identifier.size() < 2) return {};
  if (identifier.starts_with('<')) return parse_csharp(identifier);
  if (contains(identifier, "@")) return parse_fsharp(identifier);
  if (identifier.starts_with('$')) return {GeneratedKind::renamed, identifier.substr(1)};
  return parse_visual_basic(identifier);
}

}  // namespace t2s::names
