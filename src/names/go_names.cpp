#include "go_names.hpp"

#include <algorithm>
#include <string>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

std::string without_go_type_arguments(std::string_view text) {
  std::string name;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '[') {
      at = after_brackets(text, at);
    } else {
      name += text[at++];
    }
  }
  return name;
}

// The only round brackets in a Go name are those of a pointer receiver, as in `bytes.(*Buffer).Write`.
bool has_go_form(std::string_view name) {
  const std::size_t open = name.find('(');
  if (open != npos && !name.substr(open - 1).starts_with(".(*")) return false;
  return contains(name, ".") && name.find_first_of(" :<") == npos;
}

// A closure is `func1`, and one inside it is `func1.2` or `func1.func2`. The compiler also makes closures of the calls
// after `go` and `defer`, and of the body of a loop over a function.
bool remove_go_closure(std::string_view& name, std::size_t package_length) {
  std::string_view rest = name;
  while (without_final_digits(rest).size() < rest.size()) {
    rest = without_final_digits(rest);
    for (const std::string_view word : {".func", ".gowrap", ".deferwrap", "-range"}) {
      if (!remove_suffix(rest, word)) continue;
      // A function that the author called `func1` has nothing but its package before it.
      if (rest.size() <= package_length) return false;
      name = rest;
      return true;
    }
    if (!remove_suffix(rest, ".")) break;
  }
  return false;
}

}  // namespace

std::optional<ReadableName> readable_go_name(std::string_view text) {
  if (text.empty() || !is_lower(text.front())) return std::nullopt;
  const std::string whole = without_go_type_arguments(text);
  if (!has_go_form(whole)) return std::nullopt;
  // The path of a package may hold dots, so only what follows its last slash is looked at.
  const std::size_t folders = whole.rfind('/') + 1;
  std::string_view name = std::string_view(whole).substr(folders);
  // These are the wrappers for a method value and for a call from assembly.
  if (!remove_suffix(name, "-fm")) remove_suffix(name, ".abi0");
  bool is_closure = false;
  const std::size_t package_length = name.find('.');
  while (remove_go_closure(name, package_length)) is_closure = true;
  // The init functions of a package are numbered, and `glob.` holds the closures of its variables.
  if (without_final_digits(name).ends_with(".init.")) name = name.substr(0, name.rfind('.'));
  if (is_closure) remove_suffix(name, ".glob.");

  ReadableName readable;
  readable.name = whole.substr(0, folders) + replace_all(name, "%2e", ".");
  if (is_closure) readable.name += notes::closure;
  readable.merges = readable.name != text;
  return readable;
}

}  // namespace t2s::names
