#include "trace2speedscope/names/readable_name.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "dotnet_names.hpp"
#include "go_names.hpp"
#include "java_names.hpp"
#include "name_syntax.hpp"
#include "native_names.hpp"
#include "native_suffixes.hpp"
#include "script_names.hpp"
#include "trace2speedscope/names/rust_legacy.hpp"
#include "trace2speedscope/names/rust_v0.hpp"

namespace t2s {
namespace {

bool is_module_character(char c) { return names::is_identifier_character(c) || c == '.' || c == '-' || c == '+'; }

// Removes the module from "module!name", or from DTrace's "module`name", and returns it.
std::string_view take_module(std::string_view& name) {
  const auto end =
      static_cast<std::size_t>(std::find_if_not(name.begin(), name.end(), is_module_character) - name.begin());
  if (end == 0 || end + 1 >= name.size() || (name[end] != '!' && name[end] != '`')) return {};
  // Ruby's `save! - order.rb`, C++'s `operator!=` and .NET's List`1 have no module.
  const std::string_view module = name.substr(0, end);
  const std::string_view function = name.substr(end + 1);
  if (!is_letter(function.front()) && function.find_first_of("_<") != 0 && !function.starts_with("0x")) return {};
  name = function;
  return module;
}

ReadableName unchanged(std::string_view name, std::string_view signature) {
  return {std::string(name), std::string(signature)};
}

// Most formats do not say what language a name is in, so each family is tried, the most distinctive first.
ReadableName readable_compiled_name(std::string_view name, std::string_view signature, FrameKind kind) {
  std::optional<std::string> rust = names::demangle_rust_v0(name);
  if (!rust) rust = demangle_rust_legacy(name);
  if (rust) return names::readable_native_name(*rust, {});
  if (auto java = names::readable_java_name(name)) return std::move(*java);
  const bool may_be_managed = kind == FrameKind::plain || kind == FrameKind::jit || kind == FrameKind::inlined;
  if (may_be_managed && names::looks_like_dotnet(name)) return names::readable_dotnet_name(name, signature, false);
  if (auto go = names::readable_go_name(name)) return std::move(*go);
  if (!signature.empty() || names::looks_like_cpp_or_rust(name)) return names::readable_native_name(name, signature);
  return unchanged(name, signature);
}

ReadableName readable_function_name(std::string_view name, std::string_view signature, FrameKind kind) {
  if (names::ends_with_note(name)) {
    ReadableName readable = unchanged(name, signature);
    readable.merges = true;
    return readable;
  }
  if (kind == FrameKind::managed) return names::readable_dotnet_name(name, signature, true);
  if (auto script = names::readable_script_name(name)) return std::move(*script);
  // The text of a regular expression may look like anything.
  if (name.starts_with("RegExp:") && !name.starts_with("RegExp::")) return unchanged(name, signature);
  const names::UnsuffixedName bare = names::without_native_suffixes(name);
  ReadableName readable = readable_compiled_name(bare.name, signature, kind);
  if (bare.is_parallel_region) readable.name += names::notes::parallel;
  readable.merges = readable.merges || bare.name.size() < name.size();
  return readable;
}

}  // namespace

ReadableName readable_name(const Frame& frame) {
  if (frame.kind == FrameKind::marker || frame.kind == FrameKind::group || !frame.has_name)
    return unchanged(frame.name, frame.signature);
  std::string_view name = frame.name_without_module();
  const std::string_view module = frame.module.empty() ? take_module(name) : std::string_view();
  const std::string_view signature = frame.signature.empty() ? frame.overload : frame.signature;
  // `shop.Cart.total` could be a name in several languages. A class that the JVM generated has no file.
  const bool is_java = frame.file.ends_with(".java") || (frame.kind == FrameKind::jit && contains(name, "$$Lambda"));
  std::optional<ReadableName> java;
  if (is_java && !names::ends_with_note(name))
    java = names::readable_java_name(std::string(name).append(signature), true);
  ReadableName readable = java ? std::move(*java) : readable_function_name(name, signature, frame.kind);
  if (readable.name.empty()) readable = unchanged(name, signature);
  readable.module = module;
  return readable;
}

bool is_state_machine_step(const Frame& frame) {
  if (frame.kind == FrameKind::marker || frame.kind == FrameKind::group) return false;
  return names::is_dotnet_state_machine_step(frame.name_without_module());
}

}  // namespace t2s
