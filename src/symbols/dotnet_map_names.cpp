#include "trace2speedscope/symbols/dotnet_map_names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// The runtime has one printer of signatures for perf maps and another for events.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> type_words{{
    {"native int", "int"},
    {"native uint", "unsigned int"},
    {"valuetype", "value class"},
    {"string", "class System.String"},
    {"object", "class System.Object"},
    {"char", "wchar"},
    {"uint8", "unsigned int8"},
    {"uint16", "unsigned int16"},
    {"uint32", "unsigned int32"},
    {"uint64", "unsigned int64"},
    {"typedref", "refany"},
}};

bool is_name_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '`' || (c & 0x80) != 0;
}

// Takes one word, one assembly prefix or one other character from `rest`, and gives the form that it has in events.
std::string_view take_converted(std::string_view& rest, char previous) {
  if (rest.front() == '[' && previous == ' ' && contains(rest, "]")) {
    take_until(rest, ']');
    return "";
  }
  for (const auto& [word, converted] : type_words) {
    if (!rest.starts_with(word) || (rest.size() > word.size() && is_name_character(rest[word.size()]))) continue;
    rest.remove_prefix(word.size());
    return converted;
  }
  std::size_t length = 0;
  while (length < rest.size() && is_name_character(rest[length])) ++length;
  const std::string_view taken = rest.substr(0, std::max<std::size_t>(length, 1));
  rest.remove_prefix(taken.size());
  return taken;
}

std::string convert_signature(std::string_view rest) {
  std::string signature;
  while (!rest.empty()) signature += take_converted(rest, signature.empty() ? '(' : signature.back());
  return signature;
}

// The type that ends the text. A blank inside its generic arguments does not start a new type.
std::string_view last_type_in(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == '>' || text[at] == ']') ++depth;
    if (text[at] == '<' || text[at] == '[') --depth;
    if (text[at] == ' ' && depth == 0) return text.substr(at + 1);
  }
  return text;
}

}  // namespace

std::string without_jit_variant(std::string_view symbol) {
  std::string name(symbol);
  if (name.starts_with("stub<") && contains(name, "> ")) name.erase(4, name.find('>') - 3);
  for (const std::string_view tag : {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:"}) {
    if (name.starts_with(tag) && name.find_first_of("~^+*", tag.size()) == tag.size()) name.erase(tag.size(), 1);
  }
  return name;
}

std::optional<FunctionName> parse_dotnet_map_name(std::string_view text, std::string_view image) {
  const std::size_t separator = text.find("::");
  if (separator == npos) return std::nullopt;
  // The assembly is the word that is wholly in brackets; return types have brackets too, but never alone.
  const std::string_view owner = text.substr(0, separator);
  const std::size_t close = owner.rfind("] ");
  const std::size_t open = close == npos ? npos : owner.rfind('[', close);
  const bool names_assembly = open != npos && open > 0 && owner[open - 1] == ' ' && close > open + 1;
  if (!names_assembly && !remove_suffix_any_case(image, ".dll")) return std::nullopt;

  std::string_view method = text.substr(separator + 2);
  const std::size_t parameters = method.find('(');
  const std::size_t end = method.rfind(')');
  if (parameters == npos || end == npos || end < parameters) return std::nullopt;
  FunctionName name;
  name.module = names_assembly ? owner.substr(open + 1, close - open - 1) : base_name(image);
  name.name.append(names_assembly ? owner.substr(close + 2) : last_type_in(owner))
      .append(".")
      .append(method.substr(0, parameters));
  name.signature = convert_signature(method.substr(parameters, end + 1 - parameters));
  return name;
}

}  // namespace t2s
