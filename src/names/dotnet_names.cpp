#include "dotnet_names.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "dotnet_generated.hpp"
#include "dotnet_members.hpp"
#include "dotnet_path.hpp"
#include "dotnet_signature.hpp"
#include "name_syntax.hpp"

namespace t2s::names {
namespace {

// The runtime puts every method that is made while the program runs into this type.
constexpr std::string_view dynamic_methods = "dynamicClass.";

// The code that a method stands for, as the author wrote it.
struct SourceMethod {
  // The namespaces and types around the method.
  std::vector<std::string> owners{};
  // How many of the owners are known to lead up to the method's type.
  std::size_t known_types = 0;
  std::size_t type_parameters = 0;
  // This is empty if the compiler does not say which method it made the code for.
  std::string_view method{};
  std::string_view local_function{};
  std::string_view note{};
  // A file-local type has the name of its file.
  std::string_view file{};
  // Generated code has parameters that the author did not write.
  bool has_own_signature = true;
  bool is_in_state_machine = false;
};

bool is_step_method(std::string_view method) { return method == "MoveNext" || method == "GenerateNext"; }

// Takes in one identifier before the method's. The result is false if the identifier settles which method this is.
bool add_dotnet_owner(const DotnetIdentifier& identifier, std::string_view last_method, SourceMethod& source) {
  using Kind = GeneratedName::Kind;
  const GeneratedName generated = parse_generated_name(identifier.text);
  if (generated.kind == Kind::state_machine || generated.kind == Kind::fsharp_closure) {
    source.method = generated.name;
    source.has_own_signature = false;
    source.is_in_state_machine = generated.kind == Kind::state_machine || is_step_method(last_method);
    if (!source.is_in_state_machine || generated.name.empty()) source.note = notes::lambda;
    return false;
  }
  if (generated.kind == Kind::closure_class) {
    source.method = generated.name;
    source.note = notes::lambda;
  } else if (generated.kind != Kind::wrapper) {
    const bool is_renamed = generated.kind == Kind::renamed || generated.kind == Kind::file_local;
    if (generated.kind == Kind::file_local) source.file = generated.detail;
    source.owners.emplace_back(is_renamed ? generated.name : identifier.text);
    if (!source.owners.back().ends_with(')')) source.owners.back() += type_parameter_list(identifier.type_parameters);
    if (identifier.is_type) {
      source.type_parameters += identifier.type_parameters;
      source.known_types = source.owners.size();
    }
  }
  return true;
}

// Follows a generated method to the one that holds its code. In `<<Main>$>g__Retry|0_0` that takes two steps.
void resolve_generated_method(std::string_view method, SourceMethod& source) {
  using Kind = GeneratedName::Kind;
  constexpr int deepest_nesting = 4;
  for (int depth = 0; depth < deepest_nesting; ++depth) {
    const GeneratedName generated = parse_generated_name(method);
    if (generated.kind == Kind::none) break;
    if (generated.kind == Kind::local_function) {
      source.local_function = generated.detail;
      source.note = {};
    } else if (source.local_function.empty()) {
      source.has_own_signature = false;
      if (generated.kind == Kind::lambda || (generated.kind == Kind::fsharp_closure && generated.name.empty()))
        source.note = notes::lambda;
      if (generated.kind == Kind::helper) source.note = notes::generated;
    }
    // Mono names the method in the closure's class and not in the lambda.
    method = generated.name.empty() ? source.method : generated.name;
    source.method = {};
  }
  source.method = method;
}

SourceMethod source_method_of(const DotnetPath& path) {
  SourceMethod source;
  source.owners.reserve(path.identifiers.size() + 1);
  const std::string_view last = path.identifiers.back().text;
  for (std::size_t index = 0; index + 1 < path.identifiers.size(); ++index) {
    if (add_dotnet_owner(path.identifiers[index], last, source)) continue;
    if (source.is_in_state_machine && !source.method.empty()) source.note = {};
    resolve_generated_method(std::exchange(source.method, {}), source);
    return source;
  }
  const bool is_closure_constructor = !source.note.empty() && last.starts_with('.');
  if (is_closure_constructor) {
    source.has_own_signature = false;
  } else {
    resolve_generated_method(last, source);
  }
  return source;
}

std::string format_source_method(SourceMethod& source, bool is_surely_dotnet) {
  // Inside a generated name, the dots of a method's name may have become dashes: `<System-IDisposable-Dispose>b__0`.
  std::string_view method = source.method;
  if (method == "-ctor") method = ".ctor";
  if (method == "-cctor") method = ".cctor";
  const std::size_t dot = method.find_last_of(".-");
  if (dot != npos && dot > 0 && dot + 1 < method.size() && !source.has_own_signature) {
    std::string_view interface = method.substr(0, std::min(dot, method.find('<')));
    const bool is_generic = interface.size() < dot;
    interface.remove_prefix(interface.find_last_of(".-") + 1);
    source.owners.push_back(std::string(interface) + type_parameter_list(is_generic ? 1 : 0));
    method.remove_prefix(dot + 1);
  } else {
    shorten_explicit_interface(source.owners, source.known_types);
  }
  if (!method.empty()) {
    const std::string_view type = source.owners.empty() ? method : std::string_view(source.owners.back());
    source.owners.push_back(dotnet_member_name(method, type, is_surely_dotnet));
  }
  if (!source.local_function.empty()) source.owners.emplace_back(source.local_function);
  return with_note(join(source.owners, "."), source.note);
}

std::string dynamic_method_name(std::string_view method) {
  if (method.starts_with("lambda_method")) return with_note("Expression", notes::generated);
  if (remove_prefix(method, "IL_STUB_")) return with_note(std::string(method) + " stub", notes::generated);
  if (remove_prefix(method, "InvokeStub_")) return with_note("Invoke " + std::string(method), notes::generated);
  // A compiled regular expression has a serial number, as in `Regex12_Scan`.
  const std::size_t underscore = method.find('_');
  if (underscore != npos && without_final_digits(method.substr(0, underscore)) == "Regex")
    return with_note("Regex." + std::string(method.substr(underscore + 1)), notes::generated);
  return with_note(std::string(method), notes::generated);
}

// Mono writes `(wrapper managed-to-native) Type:Method (int)` for the stub that calls a method.
bool remove_mono_wrapper(std::string_view& name) {
  if (!name.starts_with("(wrapper ")) return false;
  name = trim_front(name.substr(after_brackets(name, 0)));
  return true;
}

bool has_dotnet_marks(std::string_view name) {
  constexpr std::array<std::string_view, 10> marks{">b__",   ">d__",    ">g__",       ">c__", ".<>",
                                                   "..ctor", "..cctor", "_Lambda$__", "VB$",  "<StartupCode$"};
  const std::size_t arity = name.find('`');
  if (arity != npos && arity + 1 < name.size() && is_digit(name[arity + 1]) && !contains(name, "'")) return true;
  return std::any_of(marks.begin(), marks.end(), [&](std::string_view mark) { return contains(name, mark); });
}

}  // namespace

bool looks_like_dotnet(std::string_view name) {
  if (remove_mono_wrapper(name) || name.starts_with(dynamic_methods) || has_dotnet_marks(name)) return true;
  if (!starts_upper(name) && !name.starts_with('<')) return false;
  const std::string_view path = name.substr(0, find_outside_brackets(name, "("));
  if (contains(path, "::")) return false;
  const bool has_parameters = path.size() < name.size() && name.ends_with(')');
  if (!has_parameters && path.size() < name.size()) return false;
  const bool is_mono = has_parameters && path.ends_with(' ') && find_outside_brackets(path, ":") != npos;
  if (is_mono) return find_outside_brackets(path, " ") == path.size() - 1;
  const bool is_fsharp_pipe = contains(path, "Pipe #");
  return find_outside_brackets(path, ".") != npos && (is_fsharp_pipe || find_outside_brackets(path, " /:") == npos);
}

ReadableName readable_dotnet_name(std::string_view name, std::string_view signature, bool is_managed) {
  ReadableName readable;
  readable.merges = true;
  if (remove_prefix(name, dynamic_methods)) {
    readable.name = dynamic_method_name(name.substr(0, name.find('(')));
    return readable;
  }
  const bool is_wrapper = remove_mono_wrapper(name);
  const DotnetPath path = parse_dotnet_path(name);
  SourceMethod source = source_method_of(path);
  const std::string_view parameters = signature.empty() ? path.signature : signature;
  const bool has_runtime_types = contains(parameters, "class ") || contains(parameters, "int32");
  readable.name = format_source_method(source, is_managed || is_wrapper || path.is_mono || has_runtime_types);
  if (source.has_own_signature) {
    const bool is_from_runtime_events = has_runtime_types || (!signature.empty() && !contains(signature, ", "));
    readable.signature =
        csharp_signature(parameters, {source.type_parameters, is_from_runtime_events && !path.is_mono});
  }
  // Two files may each have a file-local type of one name.
  readable.file = source.file;
  readable.merges = source.file.empty();
  return readable;
}

bool is_dotnet_state_machine_step(std::string_view name) {
  if (!contains(name, "Next")) return false;
  const DotnetPath path = parse_dotnet_path(name);
  return is_step_method(path.identifiers.back().text) && source_method_of(path).is_in_state_machine;
}

}  // namespace t2s::names
