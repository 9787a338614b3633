#include "trace2speedscope/names/compiler_numbers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "name_syntax.hpp"
#include "native_suffixes.hpp"
#include "script_names.hpp"
#include "trace2speedscope/names/rust_legacy.hpp"
#include "trace2speedscope/names/rust_v0.hpp"

namespace t2s {
namespace {

// The compiler's number follows the mark, and is made of those characters.
struct NumberMark {
  std::string_view mark;
  std::string_view characters;
};

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view hex_digits = "0123456789abcdefABCDEFx";

// C# numbers a lambda as in `b__6_1`: the method's number in its type, and then the lambda's number in the method. Only
// the first changes with unrelated code, and the second keeps the lambdas of one method apart.
constexpr std::array<NumberMark, 27> number_marks{{
    // C#, and Mono's compiler
    {">d__", decimal_digits},
    {">m__", decimal_digits},
    {"<>n__", decimal_digits},
    {"<>c__DisplayClass", decimal_digits},
    {">c__async", hex_digits},
    {">c__Iterator", hex_digits},
    {">c__AnonStorey", hex_digits},
    {"<>f__AnonymousType", decimal_digits},
    {">F", "0123456789ABCDEF"},
    // Visual Basic and F#
    {"$StateMachine_", decimal_digits},
    {"$__", decimal_digits},
    {"@", "0123456789-"},
    {" at line ", decimal_digits},
    // The .NET runtime
    {".lambda_method", decimal_digits},
    {"dynamicClass.Regex", decimal_digits},
    {"pMT: ", hex_digits},
    // C++ and Rust
    {"#", decimal_digits},
    {"$_", decimal_digits},
    {"'lambda", decimal_digits},
    {"<lambda_", hex_digits},
    // Java
    {"$$Lambda", "0123456789abcdefx$/.+"},
    {"$Proxy", decimal_digits},
    {"Accessor", decimal_digits},
    {"/0x", hex_digits},
    {"$", decimal_digits},
    // Go
    {".func", decimal_digits},
    {".gowrap", decimal_digits},
}};

// The length of the method's number in `b__6_1` or `g__Inner|6_1`, or zero if the text has only the lambda's number.
std::size_t method_number_length(std::string_view text) {
  const std::size_t end = text.find_first_not_of(decimal_digits);
  return end != npos && text[end] == '_' ? end : 0;
}

// The length of the number that starts `rest`, given the text before it.
std::size_t compiler_number_length(std::string_view before, std::string_view rest) {
  if (before.ends_with(">b__") || before.ends_with('|')) return method_number_length(rest);
  for (const auto& [mark, characters] : number_marks) {
    if (before.back() == mark.back() && before.ends_with(mark))
      return std::min(rest.find_first_not_of(characters), rest.size());
  }
  return 0;
}

}  // namespace

std::string without_compiler_numbers(std::string_view raw_name) {
  // A full name starts with its module.
  const std::size_t bang = raw_name.find('!');
  const bool has_module = bang != npos && raw_name.substr(0, bang).find_first_of("(<:") == npos;
  const std::string_view module = raw_name.substr(0, has_module ? bang + 1 : 0);
  std::string_view name = raw_name.substr(module.size());
  std::string key(module);
  if (const auto script = names::readable_script_name(name))
    return key.append(script->name).append(" ").append(base_name(script->file));
  if (const auto rust = names::demangle_rust_v0(name)) return key + *rust;

  const std::string rust = demangle_rust_legacy(name).value_or("");
  if (!rust.empty()) name = rust;
  // The kind of a clone stays in the key, so that a function is not paired with its own cold part.
  const std::string_view suffixes = name.substr(names::without_native_suffixes(name).name.size());
  name.remove_suffix(suffixes.size());
  for (std::size_t at = 0; at < name.size();) {
    key += name[at++];
    at += compiler_number_length(name.substr(0, at), name.substr(at));
  }
  for (const char c : suffixes) {
    if (!is_digit(c)) key += c;
  }
  return key;
}

}  // namespace t2s
