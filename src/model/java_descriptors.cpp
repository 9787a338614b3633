#include "trace2speedscope/model/java_descriptors.hpp"

#include <algorithm>
#include <vector>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

std::string_view java_primitive(char code) {
  switch (code) {
    case 'B': return "byte";
    case 'C': return "char";
    case 'D': return "double";
    case 'F': return "float";
    case 'I': return "int";
    case 'J': return "long";
    case 'S': return "short";
    case 'Z': return "boolean";
    default: return {};
  }
}

std::string take_java_type(std::string_view& rest) {
  std::string brackets;
  while (remove_prefix(rest, "[")) brackets += "[]";
  if (remove_prefix(rest, "L")) {
    // Folded stacks cannot hold a semicolon, so tools write something else.
    const std::string_view type = rest.substr(0, rest.find_first_of(";:|"));
    rest.remove_prefix(std::min(type.size() + 1, rest.size()));
    return replace_all(type, "/", ".") + brackets;
  }
  if (rest.empty()) return brackets;
  const std::string_view primitive = java_primitive(rest.front());
  rest.remove_prefix(1);
  return std::string(primitive) + brackets;
}

}  // namespace

std::string java_parameters(std::string_view descriptor) {
  const std::size_t close = descriptor.find(')');
  if (close == npos || !descriptor.starts_with('(')) return {};
  std::vector<std::string> types;
  for (std::string_view rest = descriptor.substr(1, close - 1); !rest.empty();) types.push_back(take_java_type(rest));
  return formatted("({})", join(types, ", "));
}

std::string java_class_name(std::string_view name) {
  return name.starts_with('[') ? take_java_type(name) : replace_all(name, "/", ".");
}

}  // namespace t2s
