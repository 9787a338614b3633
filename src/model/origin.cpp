#include "trace2speedscope/model/origin.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "known_code.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// Whose a function is shows at the start of its name, so a long name is not copied whole.
constexpr std::size_t telling_length = 96;

bool is_lower_case(char c) { return c >= 'a' && c <= 'z'; }
bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

std::string_view leading_word(std::string_view text) {
  return text.substr(
      0, static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_word_character) - text.begin()));
}

// A return type is whatever precedes the last blank before the parameters, outside template arguments.
std::string_view after_return_type(std::string_view name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '<') ++depth;
    if (name[at] == '>') --depth;
    if (depth != 0) continue;
    if (name[at] == '(') return at == start ? name : name.substr(start);
    if (name[at] == ' ' && !name.substr(0, at).ends_with("operator")) start = at + 1;
  }
  return name;
}

// The position that a recorder wrote into the name of a script's function, or nothing.
std::string_view script_position(std::string_view name) {
  if (remove_prefix(name, "py::")) return name.substr(name.find(':') + 1);
  if (name.starts_with('/')) return name;
  for (const std::string_view before : {" (", " - ", " "}) {
    if (const std::size_t at = name.find(before); at != npos) return name.substr(at + before.size());
  }
  return {};
}

bool is_rust_standard_path(std::string_view path) {
  if (remove_prefix(path, "core::") || remove_prefix(path, "alloc::")) {
    const std::string_view module = leading_word(path);
    return known_code::is_rust_core_module(module) && path.substr(module.size()).starts_with("::");
  }
  return path.starts_with("std::") || path.starts_with("hashbrown::");
}

// A type that no crate defines, such as `[u8]` or a type parameter, counts as the standard library's.
bool is_rust_standard_type(std::string_view type) {
  type.remove_prefix(std::min(type.find_first_not_of("<&*"), type.size()));
  if (type.starts_with('\'')) take_until(type, ' ');
  for (const std::string_view keyword : {"mut ", "const ", "dyn "}) remove_prefix(type, keyword);
  return !type.substr(leading_word(type).size()).starts_with("::") || is_rust_standard_path(type);
}

// `<Type as Trait>::method` was written by the standard library only if both the type and the trait are its own.
bool is_rust_standard_impl(std::string_view name) {
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '<') ++depth;
    if (name[at] == '>' && name[at - 1] != '-' && --depth == 0)
      return name.substr(at + 1).starts_with("::") && is_rust_standard_type(name);
    if (depth == 1 && name.substr(at).starts_with(" as "))
      return is_rust_standard_type(name) && is_rust_standard_path(name.substr(at + 4));
  }
  return false;
}

// In Rust's v0 mangling the first crate is the one that defines the function. It is written as `C`, then `s`, a hash
// and `_`, and then the length of its name and the name. Only tags and numbers come before it.
bool is_rust_v0_standard(std::string_view symbol) {
  const std::size_t crate = symbol.find("Cs");
  if (crate == npos) return false;
  symbol.remove_prefix(crate);
  take_until(symbol, '_');
  return symbol.starts_with("3std") || symbol.starts_with("4core") || symbol.starts_with("5alloc") ||
         symbol.starts_with("9hashbrown") || symbol.starts_with("7___rustc");
}

bool is_rust_standard(std::string_view name) {
  if (name.starts_with("_R")) return is_rust_v0_standard(name);
  if (name.starts_with("_$LT$")) {
    std::string unescaped = replace_all(replace_all(name.substr(1), "$LT$", "<"), "$GT$", ">");
    unescaped = replace_all(replace_all(replace_all(unescaped, "$u20$", " "), "$RF$", "&"), "..", "::");
    return is_rust_standard_impl(unescaped);
  }
  return name.starts_with('<') ? is_rust_standard_impl(name) : is_rust_standard_path(name);
}

// A Go name is an import path, a dot and a function. Java's `io/netty/Channel.read` and `io.netty.Channel.read`, a C
// function's clone `sort.part.0` and the script `index.js` all start like one.
bool is_go_standard(std::string_view name) {
  name = name.substr(0, name.find('['));
  const std::string_view root = leading_word(name);
  if (name.find_first_of("./") != root.size() || !known_code::is_go_standard_package(root) || contains(name, " "))
    return false;
  std::string_view function = base_name(name);
  const std::string_view package = take_until(function, '.');
  if (package.empty() || !is_lower_case(package.front()) || function.empty()) return false;
  for (const std::string_view other :
       {"cold", "part", "isra", "constprop", "llvm", "lto_priv", "js", "py", "rb", "php"}) {
    if (leading_word(function) == other) return false;
  }
  return std::count(function.begin(), function.end(), '.') < 2 || contains(function, ".func");
}

// `Ljava/util/List;.add` and `java/util/List.add` give `java.util.List...`.
std::string with_java_dots(std::string_view name) {
  if (name.size() > 1 && name[0] == 'L' && is_lower_case(name[1])) name.remove_prefix(1);
  std::string dotted(name.substr(0, telling_length));
  std::replace(dotted.begin(), dotted.end(), '/', '.');
  return dotted;
}

// C and C++ reserve names with two underscores for their libraries. Python's `__init__`, PHP's `__construct` and
// Fortran's `__module_MOD_name` are the application's.
bool is_reserved_c_name(std::string_view name) {
  const std::string_view word = leading_word(name);
  const bool is_script = name.substr(word.size()).starts_with(' ') || word.ends_with("__") || word == "__construct";
  return word.size() > 2 && word.starts_with("__") && !is_digit(word[2]) && !is_script && !contains(word, "_MOD_");
}

std::optional<Origin> origin_by_name(std::string_view name, FrameKind kind) {
  if (const auto known = known_code::origin_of_name(name.substr(0, name.find('@')))) {
    // A return type may be the library's where the function is not.
    if (after_return_type(name).size() == name.size()) return known;
  }
  if (kind == FrameKind::managed) return std::nullopt;
  if (kind == FrameKind::jit || kind == FrameKind::plain) {
    if (const auto script = known_code::origin_of_path(script_position(name))) return script;
  }
  name = after_return_type(name);
  if (is_rust_standard(name) || is_go_standard(name)) return Origin::standard_library;
  if (const auto known = known_code::origin_of_name(name)) return known;
  if (contains(name, "/")) {
    if (const auto java = known_code::origin_of_name(with_java_dots(name))) return java;
  }
  return is_reserved_c_name(name) ? std::optional(Origin::native_library) : std::nullopt;
}

// DTrace writes "module`function".
std::string_view take_dtrace_module(std::string_view& name) {
  const std::size_t end = name.find_first_of("`<( ");
  if (end == npos || name[end] != '`' || end + 1 == name.size() || is_digit(name[end + 1])) return {};
  return take_until(name, '`');
}

}  // namespace

Origin origin_of(const Frame& frame) {
  if (frame.origin) return *frame.origin;
  if (frame.kind == FrameKind::group) return Origin::group;
  if (frame.kind == FrameKind::marker || (frame.module == unknown_module && !frame.has_name)) return Origin::other;
  std::string_view name = frame.name_without_module();
  const std::string module = to_lower(frame.module.empty() ? take_dtrace_module(name) : frame.module);
  // A Java package may be called `shop.sys` or `net`, and is neither a driver nor Go's.
  if (frame.file.ends_with(".java"))
    return known_code::origin_of_name(with_java_dots(name)).value_or(Origin::application);
  const bool is_driver = module.ends_with(".sys") && frame.kind != FrameKind::jit;
  if (frame.kind == FrameKind::kernel || is_driver) return Origin::kernel;
  if (const auto known = known_code::origin_of_module(module)) return *known;
  // An application may have a namespace such as Microsoft.Contoso, so the name counts only where the module is unknown.
  const bool module_says_nothing = module.empty() || module == unknown_module || module == "managedmodule";
  if (module_says_nothing && (name.starts_with("System.") || name.starts_with("Microsoft.")))
    return Origin::dotnet_library;
  if (frame.kind == FrameKind::system) return Origin::native_library;
  if (const auto known = origin_by_name(name, frame.kind)) return *known;
  // The source file outranks the module, because a library's templates are compiled into the application.
  if (const auto known = known_code::origin_of_path(frame.file)) return *known;
  return known_code::origin_of_path(frame.module_path).value_or(Origin::application);
}

}  // namespace t2s
