#include "java_names.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "name_syntax.hpp"
#include "trace2speedscope/model/java_descriptors.hpp"

namespace t2s::names {
namespace {

struct JavaMethod {
  std::string_view type{};
  std::string_view method{};
  std::string_view parameters{};
  bool has_return_type = false;
  // Whether the type is written as in a class file: `Lshop/Cart;`.
  bool is_descriptor = false;
};

bool is_java_type_character(char c) {
  return is_identifier_character(c) || c == '.' || c == '/' || c == '$' || c == '-' || c == '+';
}

std::optional<JavaMethod> parse_java_method(std::string_view text) {
  JavaMethod parsed;
  const std::size_t open = text.find('(');
  if (open != npos) parsed.parameters = text.substr(open);
  text = text.substr(0, open);
  if (const std::size_t blank = text.find(' '); blank != npos) {
    if (open == npos) return std::nullopt;
    parsed.has_return_type = true;
    text.remove_prefix(blank + 1);
  }
  const std::size_t separator = text.find_last_of(".:");
  if (separator == npos || separator + 1 == text.size()) return std::nullopt;
  parsed.method = text.substr(separator + 1);
  parsed.type = text.substr(0, separator);
  while (parsed.type.ends_with(':')) parsed.type.remove_suffix(1);
  // Folded stacks cannot hold the semicolon of a descriptor, so tools drop it or write a colon.
  parsed.is_descriptor = remove_suffix(parsed.type, ";");
  const bool has_lost_semicolon = parsed.type.size() > 1 && is_lower(parsed.type[1]) && contains(parsed.type, "/");
  if (parsed.is_descriptor || has_lost_semicolon) remove_prefix(parsed.type, "L");
  if (parsed.type.empty() || !is_identifier_character(parsed.type.front())) return std::nullopt;
  if (!std::all_of(parsed.type.begin(), parsed.type.end(), is_java_type_character)) return std::nullopt;
  return parsed;
}

bool shows_java(const JavaMethod& parsed) {
  if (parsed.is_descriptor || parsed.method == "<init>" || parsed.method == "<clinit>") return true;
  if (contains(parsed.type, "VB$") || contains(parsed.type, "$__") || contains(parsed.method, "$__")) return false;
  if (contains(parsed.type, "$") ||
      (contains(parsed.method, "$") && parsed.method.find_first_of("<@") == npos && !parsed.method.starts_with('$')))
    return true;
  // Go also has slashes and dots, but its packages are in lower case, and Java's classes are not.
  const std::size_t slash = parsed.type.rfind('/');
  if (slash != npos) return starts_upper(parsed.type.substr(slash + 1)) && !contains(parsed.type, ".");
  return parsed.has_return_type && contains(parsed.type, ".") && parsed.parameters.ends_with(')');
}

std::string dotted(std::string_view type) {
  std::string name(type);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

// A descriptor is followed by its return type. Any other list is already as the author wrote it.
std::string java_signature(std::string_view parameters) {
  const bool is_descriptor = parameters.empty() || parameters.find(')') != parameters.size() - 1;
  return replace_all(is_descriptor ? java_parameters(parameters) : std::string(parameters), "$", ".");
}

// Removes what the JVM and libraries add to the name of a class that they generate, and gives the note for that class.
std::string_view remove_generated_java_suffix(std::string_view& type) {
  const std::size_t whole = type.size();
  const bool is_lambda = contains(type, "$$Lambda");
  for (const std::string_view mark : {"$$", "/0x", ".0x", "+0x"}) type = type.substr(0, type.find(mark, 1));
  if (is_lambda) return notes::lambda;
  for (const std::string_view numbered : {"$Proxy", "GeneratedMethodAccessor", "GeneratedConstructorAccessor"}) {
    if (without_final_digits(type).ends_with(numbered)) type = without_final_digits(type);
  }
  return type.size() < whole ? notes::generated : std::string_view();
}

// The method that holds the body of a lambda: `lambda$total$0` in Java, `total$lambda$0` in Kotlin and
// `$anonfun$total$1` in Scala all give `total`.
std::optional<std::string_view> method_around_lambda(std::string_view method) {
  if (remove_prefix(method, "lambda$") || remove_prefix(method, "$anonfun$")) {
    const std::string_view outer = take_until(method, '$');
    if (outer == "new") return "<init>";
    return outer == "static" ? "<clinit>" : outer;
  }
  const std::size_t kotlin = method.find("$lambda");
  return kotlin == npos ? std::nullopt : std::optional(method.substr(0, kotlin));
}

}  // namespace

std::optional<ReadableName> readable_java_name(std::string_view text, bool is_known_to_be_java) {
  std::optional<JavaMethod> parsed = parse_java_method(text);
  if (!parsed || !(is_known_to_be_java || shows_java(*parsed))) return std::nullopt;
  ReadableName readable;
  readable.merges = true;
  std::string_view note = remove_generated_java_suffix(parsed->type);
  std::string_view method = note == notes::lambda ? std::string_view() : parsed->method;
  if (const auto outer = method_around_lambda(method)) {
    method = *outer;
    note = notes::lambda;
  } else if (method.starts_with("access$")) {
    method = {};
    note = notes::generated;
  }

  const std::string type = dotted(parsed->type);
  std::string_view simple_name;
  for (std::string_view nested : split(type, '$')) {
    remove_suffix(nested, ".");
    // The compiler numbers anonymous and local classes in the order of the file, so the number serves as a position.
    const std::string_view number = nested.substr(0, nested.find_first_not_of("0123456789"));
    if (!number.empty()) {
      readable.column = readable.column * 100 + parse_integer<std::uint16_t>(number).value_or(0);
      readable.merges = false;
      nested = nested == number ? "(anonymous class)" : nested.substr(number.size());
    }
    if (nested.empty()) continue;
    readable.name.append(readable.name.empty() ? "" : ".").append(nested);
    simple_name = nested.substr(nested.rfind('.') + 1);
  }
  if (method == "<init>" || method == "<clinit>") {
    readable.name.append(".").append(simple_name).append(method == "<init>" ? "" : notes::static_constructor);
  } else if (!method.empty()) {
    // Kotlin adds `$default`, `$suspendImpl` or the name of the module.
    readable.name.append(".").append(method.substr(0, method.find('$', 1)));
  }
  readable.name += note;
  if (note.empty()) readable.signature = java_signature(parsed->parameters);
  return readable;
}

}  // namespace t2s::names
