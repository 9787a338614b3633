#include "dotnet_members.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

// ECMA-335, partition I, section 10.3, lists these names.
constexpr std::array<std::pair<std::string_view, std::string_view>, 25> dotnet_operators{{
    {"Addition", "+"},    {"Subtraction", "-"},     {"Multiply", "*"},
    {"Division", "/"},    {"Modulus", "%"},         {"BitwiseAnd", "&"},
    {"BitwiseOr", "|"},   {"ExclusiveOr", "^"},     {"LeftShift", "<<"},
    {"RightShift", ">>"}, {"Equality", "=="},       {"UnsignedRightShift", ">>>"},
    {"Inequality", "!="}, {"LessThan", "<"},        {"LessThanOrEqual", "<="},
    {"GreaterThan", ">"}, {"UnaryPlus", "unary +"}, {"GreaterThanOrEqual", ">="},
    {"LogicalNot", "!"},  {"OnesComplement", "~"},  {"UnaryNegation", "unary -"},
    {"Increment", "++"},  {"Decrement", "--"},      {"True", "true"},
    {"False", "false"},
}};

std::optional<std::string> dotnet_operator_name(std::string_view method) {
  if (!remove_prefix(method, "op_")) return std::nullopt;
  const std::string keywords = remove_prefix(method, "Checked") ? "operator checked" : "operator";
  if (method == "Implicit") return "implicit " + keywords;
  if (method == "Explicit") return "explicit " + keywords;
  const bool assigns = remove_suffix(method, "Assignment") && method != "Increment" && method != "Decrement";
  if (method == "Multiplication") method = "Multiply";
  for (const auto& [word, sign] : dotnet_operators) {
    if (method == word) return keywords + " " + std::string(sign) + (assigns ? "=" : "");
  }
  return std::nullopt;
}

bool looks_like_interface(std::string_view type) {
  return type.size() > 2 && type[0] == 'I' && is_upper(type[1]) && is_lower(type[2]);
}

}  // namespace

std::string dotnet_member_name(std::string_view method, std::string_view type, bool is_surely_dotnet) {
  const std::string_view bare_type = type.substr(0, type.find('<'));
  if (method == ".ctor") return std::string(bare_type);
  if (method == ".cctor") return with_note(std::string(bare_type), notes::static_constructor);
  if (auto name = dotnet_operator_name(method)) return std::move(*name);

  std::string_view member = method;
  const std::string_view accessor = take_until(member, '_');
  const bool is_property = accessor == "get" || accessor == "set";
  const bool is_event = accessor == "add" || accessor == "remove";
  const bool is_accessor = starts_upper(member) ? is_property || is_event : is_property && is_surely_dotnet;
  if (!is_accessor || member.empty()) return std::string(method);
  return std::string(is_property && member == "Item" ? "this[]" : member) + "." + std::string(accessor);
}

void shorten_explicit_interface(std::vector<std::string>& owners, std::size_t known_types) {
  if (owners.size() < 3 || !looks_like_interface(owners.back())) return;
  // Nothing marks where the type ends, so we look for the start of a second namespace.
  const auto interface = owners.end() - 1;
  const auto first =
      owners.begin() + static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(known_types, 1, owners.size() - 1));
  auto start = std::find_if(first, interface, [&](const std::string& owner) {
    return owner == "System" || owner == "Microsoft" || owner == "global" || owner == owners.front();
  });
  if (start == interface && known_types > 0) start = first;
  owners.erase(start, interface);
}

}  // namespace t2s::names
