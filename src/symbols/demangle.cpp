#include "trace2speedscope/symbols/demangle.hpp"

#include <optional>
#include <utility>

#include "itanium.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/names/rust_legacy.hpp"
#include "trace2speedscope/names/rust_v0.hpp"

namespace t2s {
namespace {

// The toolchain's demangler recurses on the length of a name.
constexpr std::size_t longest_mangled_name = limits::kibibyte;
constexpr std::size_t most_rust_work = 64 * limits::kibibyte;
// All names together may cost the allowance, and each name adds its share to that.
constexpr std::uint64_t demangling_allowance = 128 * limits::mebibyte;
constexpr std::uint64_t demangling_share = 16 * limits::kibibyte;

// Where the parameter list of the function itself starts, or the size of a name that has none.
std::size_t start_of_parameters(std::string_view name) {
  const std::size_t close = name.rfind(')');
  if (close == npos || name.find_first_of(":>}", close) != npos) return name.size();
  int depth = 0;
  for (std::size_t at = close + 1; at-- > 0;) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) return at;
  }
  return name.size();
}

// Where the word `operator` stands by itself, and not as the end of a name such as has_operator.
std::size_t start_of_operator(std::string_view name) {
  std::size_t at = name.find("operator");
  while (at != npos && at > 0 && (is_letter(name[at - 1]) || name[at - 1] == '_')) at = name.find("operator", at + 1);
  return at;
}

// Only the name of a template carries a return type: whatever precedes the last blank outside all brackets.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  const std::string_view searched = name.substr(0, start_of_operator(name));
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

void Demangler::check_cost() {
  if (work_bytes_ > demangling_allowance + ++symbols_ * demangling_share) {
    throw Error(formatted("demangling {} C++ names went over the limit of {} MiB of text and {} KiB more for each name",
                          symbols_, demangling_allowance / limits::mebibyte, demangling_share / limits::kibibyte));
  }
}

DemangledName Demangler::demangle(std::string_view symbol) {
  if (symbol.starts_with("_Z") && symbol.size() > longest_mangled_name) return {std::string(symbol), {}};
  if (auto rust = demangle_rust_legacy(symbol)) return {std::move(*rust), {}};
  if (!symbol.starts_with("_Z")) return {std::string(symbol), {}};

  const std::string_view mangled = symbol.substr(0, symbol.find('@'));
  const std::optional<std::string> full = demangle_itanium(mangled, work_bytes_);
  check_cost();
  if (!full) return {std::string(symbol), {}};

  const std::string_view function = std::string_view(*full).substr(0, full->find(" [clone "));
  const std::size_t parameters = start_of_parameters(function);
  std::string name(without_return_type(function.substr(0, parameters)));
  name += symbol.substr(mangled.size());
  return {std::move(name), std::string(function.substr(parameters))};
}

DemangledName Demangler::demangle_as_perf(std::string_view symbol) {
  const std::string_view mangled = symbol.substr(0, symbol.find('@'));
  const std::string_view version = symbol.substr(mangled.size());
  if (symbol.starts_with("_R")) {
    const std::optional<std::string> name = names::spell_rust_v0(mangled, most_rust_work);
    work_bytes_ += name ? name->size() : most_rust_work;
    check_cost();
    return {formatted("{}{}", name.value_or(std::string(mangled)), version), {}};
  }
  DemangledName name = demangle(symbol);
  const bool is_thunk = symbol.starts_with("_ZT") || symbol.starts_with("_ZGT");
  // Only a name that was demangled as C++ has parameters, and only then is its version sure to be unchanged.
  if (is_thunk && !name.parameters.empty())
    name.name.insert(name.name.size() - version.size(), std::exchange(name.parameters, {}));
  return name;
}

std::string demangle(std::string_view symbol) { return Demangler().demangle(symbol).name; }

}  // namespace t2s
