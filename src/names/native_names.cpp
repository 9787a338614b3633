// A name is read as a list of scopes between `::`. Each scope loses its template arguments, and a scope that the
// compiler named is left out or becomes a note. The compilers write a lambda in `main` as:
//
//     main::{lambda(int)#1}::operator()      GCC, demangled
//     main()::<lambda(int)>                  GCC, from debug information
//     main::$_0::operator()                  Clang, which also writes 'lambda'(int)
//     `main'::`2'::<lambda_1>::operator()    MSVC
//     app::main::{{closure}}                 Rust, which also writes {closure#0}
#include "native_names.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "name_syntax.hpp"
#include "trace2speedscope/names/compiler_numbers.hpp"

namespace t2s::names {
namespace {

constexpr std::string_view operator_keyword = "operator";

// A longer sign comes before any sign that it starts with.
constexpr std::array<std::string_view, 14> bracket_operators{"()", "[]", "<=>", "<<=", ">>=", "->*", "->",
                                                             "<<", ">>", "<=",  ">=",  "<",   ">",   " new[]"};

struct Scope {
  // The scope without template arguments, tags or parameters.
  std::string_view name;
  // The parameters and the qualifiers after them.
  std::string_view parameters;
};

bool starts_with_operator(std::string_view text) {
  return remove_prefix(text, operator_keyword) && !text.empty() && !is_identifier_character(text.front()) &&
         !text.starts_with("::");
}

// The length of an operator's name, whose sign may look like a bracket and whose type may hold `::`.
std::size_t operator_length(std::string_view text) {
  const std::string_view sign = text.substr(operator_keyword.size());
  if (sign.starts_with(" delete[]")) return text.find(']') + 1;
  const std::size_t blanks = sign.size() - trim_front(sign).size();
  for (const std::string_view known : bracket_operators) {
    if (sign.starts_with(known)) return operator_keyword.size() + known.size();
    if (sign.substr(blanks).starts_with(known)) return operator_keyword.size() + blanks + known.size();
  }
  const bool is_conversion = blanks > 0 && blanks < sign.size() && is_identifier_character(sign[blanks]);
  return std::min(text.find_first_of(is_conversion ? "<([" : "<([:", operator_keyword.size()), text.size());
}

// Removes the first scope from the text, together with the `::` after it.
Scope take_scope(std::string_view& text) {
  std::size_t at = 0;
  if (starts_with_operator(text)) {
    at = operator_length(text);
  } else if (!text.empty() && is_opening_bracket(text.front())) {
    at = after_brackets(text, 0);
  }
  std::size_t name_end = npos;
  std::size_t parameters = npos;
  while (at < text.size() && (text[at] != ':' || !text.substr(at).starts_with("::"))) {
    if (!is_opening_bracket(text[at])) {
      ++at;
      continue;
    }
    name_end = std::min(name_end, at);
    if (text[at] == '(') parameters = std::min(parameters, at);
    at = after_brackets(text, at);
  }
  const std::string_view whole = text.substr(0, at);
  text.remove_prefix(std::min(at + 2, text.size()));
  return {trim_back(whole.substr(0, name_end)), parameters == npos ? std::string_view() : whole.substr(parameters)};
}

// Removes what a demangler writes before the qualified name: a return type, or the kind of a thunk.
std::string_view without_native_prefix(std::string_view name) {
  for (const std::string_view thunk :
       {"non-virtual thunk to ", "virtual thunk to ", "covariant return thunk to ", "[thunk]:"})
    remove_prefix(name, thunk);
  // A blank divides a return type from the name only if parameters follow.
  std::size_t start = 0;
  std::size_t after_blank = 0;
  for (std::size_t at = 0; at < name.size() && name[at] != '`';) {
    const std::string_view rest = name.substr(at);
    const bool starts_word = at == 0 || !is_identifier_character(name[at - 1]);
    if (starts_word && starts_with_operator(rest)) return name.substr(after_blank);
    const bool is_in_declarator = at == after_blank && at > 0 && (rest.starts_with("(*") || rest.starts_with("(&"));
    if (is_in_declarator) {
      // A function that returns a pointer to a function or array is inside that type: `char (&name(int)) [4]`.
      std::string_view inside = rest.substr(1);
      while (remove_prefix(inside, "*") || remove_prefix(inside, "&") || remove_prefix(inside, " const")) {
      }
      at = name.size() - inside.size();
      after_blank = at;
    } else if (rest.front() == '(' && at != after_blank && name[at - 1] != ':') {
      start = after_blank;
      // If a scope follows, these were the parameters of the function around a local type, which may be the return
      // type.
      std::string_view after = name.substr(after_brackets(name, at));
      remove_prefix(after, " const");
      if (!after.starts_with("::")) break;
      at = name.size() - after.size();
    } else {
      if (rest.front() == ' ') after_blank = at + 1;
      at = is_opening_bracket(rest.front()) ? after_brackets(name, at) : at + 1;
    }
  }
  return name.substr(start);
}

// The note for a scope that is a lambda, or nothing for any other scope.
std::string_view note_of_scope(std::string_view scope) {
  if (scope.empty() || is_identifier_character(scope.front())) return {};
  for (const std::string_view start : {"{lambda", "<lambda", "'lambda", "$_"}) {
    if (scope.starts_with(start)) return notes::lambda;
  }
  for (const std::string_view start : {"{{closure}}", "{closure", "{async_block", "{async_closure", "{coroutine"}) {
    if (scope.starts_with(start)) return notes::closure;
  }
  return {};
}

// Anonymous namespaces, MSVC's numbers of blocks, and Rust's shims and numbered impls tell a reader nothing.
bool is_nameless_scope(std::string_view scope) {
  return scope.empty() || is_number(scope) || scope == "(anonymous namespace)" || scope == "anonymous namespace" ||
         scope.starts_with('{') || scope.starts_with("<unnamed") || scope.starts_with("'unnamed");
}

// Rust names a method by its impl: `<Vec<T> as Drop>`, `<impl Drop for Vec<T>>` or `<Vec<T>>`. The trait stays, because
// a type may have a method of one name from each of several traits.
std::string rust_impl_name(std::string_view scope) {
  std::string name;
  for (std::size_t at = 0; at < scope.size();) {
    const bool starts_arguments = scope[at] == '<' && at > 0 && is_identifier_character(scope[at - 1]);
    if (starts_arguments) {
      at = after_brackets(scope, at);
    } else {
      name += scope[at++];
    }
  }
  const std::string_view type = std::string_view(name).substr(1, name.size() - 2);
  const bool is_plain_path =
      std::all_of(type.begin(), type.end(), [](char c) { return is_identifier_character(c) || c == ':'; });
  return is_plain_path && name.ends_with('>') ? std::string(type) : name;
}

// MSVC quotes the scopes that it names, and the functions around a local type, as in `main'.
std::string_view without_msvc_quotes(std::string_view scope) {
  while (scope.starts_with('`')) scope.remove_prefix(1);
  if (!scope.starts_with('\'')) remove_suffix(scope, "'");
  return scope;
}

// Inline namespaces, in which the standard libraries keep the version of their ABI.
bool is_abi_namespace(std::string_view scope) { return scope == "__cxx11" || scope == "__1" || scope == "__ndk1"; }

class NativeNameBuilder {
 public:
  void add(const Scope& scope) {
    const std::string_view text = without_msvc_quotes(scope.name);
    if (const std::string_view note = note_of_scope(text); !note.empty()) {
      note_ = note;
      return;
    }
    const bool calls_lambda = starts_with_operator(text) || text == "_FUN" || text == "__invoke" || text == "call_once";
    if (is_nameless_scope(text) || is_abi_namespace(text) || (calls_lambda && !note_.empty())) return;
    if (text.starts_with('<')) {
      // After a path, only an impl names a type. Other angle brackets hold generic arguments, as in `parse::<u8>`.
      if (scopes_.empty() || text.starts_with("<impl ")) add_rust_impl(rust_impl_name(text));
      return;
    }
    note_ = {};
    parameters_ = scope.parameters;
    // MSVC wraps a destructor in helpers such as `scalar deleting destructor'.
    const bool is_destructor = contains(text, " deleting d") || text.starts_with("vbase d");
    const bool follows_type = !scopes_.empty() && !scopes_.back().starts_with('~');
    scopes_.push_back(is_destructor && follows_type ? "~" + scopes_.back() : std::string(text));
  }

  [[nodiscard]] std::string name() const { return with_note(join(scopes_, "::"), note_); }
  [[nodiscard]] bool is_lambda() const { return !note_.empty(); }
  [[nodiscard]] std::string_view parameters() const { return parameters_; }

 private:
  // A closure is called through `<app::main::{closure} as FnOnce>::call_once`.
  void add_rust_impl(std::string name) {
    const std::size_t closure = name.find("::{");
    if (closure != npos && name.find_first_of("<([&* ", 1) > closure && name.ends_with("::FnOnce>")) {
      name = name.substr(1, closure - 1);
      note_ = notes::closure;
    }
    scopes_.push_back(std::move(name));
  }

  std::vector<std::string> scopes_;
  std::string_view note_;
  std::string_view parameters_;
};

std::string readable_parameters(std::string_view parameters) {
  if (!contains(parameters, "::")) return std::string(parameters);
  std::string text = without_compiler_numbers(parameters);
  text = replace_all(replace_all(text, "std::__cxx11::", "std::"), "std::__1::", "std::");
  text = replace_all(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string");
  text = replace_all(text, "std::basic_string_view<char, std::char_traits<char> >", "std::string_view");
  return replace_all(text, "(anonymous namespace)::", "");
}

}  // namespace

bool looks_like_cpp_or_rust(std::string_view name) {
  if (contains(name, "::") || starts_with_operator(name)) return true;
  const std::size_t end = name.find_first_of("<([");
  if (end == npos || end == 0) return false;
  const std::string_view before = name.substr(0, end);
  if (name[end] == '<') return is_identifier_character(before.back()) && name.find_last_of(">)") == name.size() - 1;
  const bool has_tag_or_parameters = name.substr(end).starts_with("[abi:") || (name[end] == '(' && name.ends_with(')'));
  return has_tag_or_parameters && std::all_of(before.begin(), before.end(), is_identifier_character);
}

ReadableName readable_native_name(std::string_view name, std::string_view parameters) {
  NativeNameBuilder builder;
  for (std::string_view rest = without_native_prefix(name); !rest.empty();) {
    // An early Rust compiler put an underscore before a scope that starts with a bracket.
    if (rest.starts_with("_<") || rest.starts_with("_{")) rest.remove_prefix(1);
    builder.add(take_scope(rest));
  }
  ReadableName readable;
  readable.name = builder.name();
  if (!builder.is_lambda())
    readable.signature = readable_parameters(parameters.empty() ? builder.parameters() : parameters);
  readable.merges = true;
  return readable;
}

}  // namespace t2s::names
