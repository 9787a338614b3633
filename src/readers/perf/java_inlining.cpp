#include "java_inlining.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

std::string_view without_java_mark(std::string_view method) {
  if (!remove_suffix(method, "_[j]")) remove_suffix(method, "_[i]");
  return method;
}

// A semicolon also ends a class in a descriptor, as it does thrice in Lshop/Cart;::find(Lshop/Id;)Lshop/Item;
bool starts_with_semicolon_and_method(std::string_view text) {
  if (!remove_prefix(text, ";") || text.empty()) return false;
  const std::string_view owner = text.substr(0, text.find_first_of(";:() "));
  text.remove_prefix(owner.size());
  remove_prefix(text, ";");
  return !owner.empty() && !owner.starts_with("_[") && !owner.starts_with("->") && text.starts_with("::");
}

}  // namespace

bool may_hold_inlined_calls(std::string_view symbol) {
  return contains(symbol, "->") || contains(symbol, ";") || symbol.ends_with(']');
}

std::vector<std::string_view> split_inlined_calls(std::string_view symbol) {
  // V8 names a regular expression after its pattern, which may be any text.
  if (symbol.starts_with("RegExp")) return {symbol};
  std::vector<std::string_view> methods;
  std::size_t start = 0;
  bool in_method = false;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    const std::string_view rest = symbol.substr(at);
    const std::string_view before = symbol.substr(start, at - start);
    in_method = in_method || rest.starts_with("::");
    const bool at_arrow = in_method && rest.starts_with("->") && !before.ends_with("operator");
    const bool after_mark = before.ends_with("_[j]") || before.ends_with("_[i]");
    const bool at_semicolon = after_mark ? rest.starts_with(';') : in_method && starts_with_semicolon_and_method(rest);
    if (!at_arrow && !at_semicolon) continue;
    methods.push_back(without_java_mark(before));
    if (at_arrow) ++at;
    start = at + 1;
  }
  methods.push_back(without_java_mark(symbol.substr(start)));
  return methods;
}

}  // namespace t2s::perf
