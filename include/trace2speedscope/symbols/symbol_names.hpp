// Spellings of function names that compilers and runtimes produce, made readable.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "trace2speedscope/model/frame_table.hpp"

namespace t2s {

// A frame that owns its text.
struct FunctionName {
  std::string name;
  std::string signature;
  std::string module;

  [[nodiscard]] Frame frame(FrameKind kind) const { return {name, signature, module, kind}; }
};

// `instance void [Assembly] Ns.Type::Method(int32)[Tier]`, as .NET writes it for perf, in the spelling of the runtime's
// own events. Empty for any other kind of name.
std::optional<FunctionName> parse_dotnet_map_name(std::string_view text);

// Itanium C++ and legacy Rust names, as perf prints them: no return type, parameters or hash. Any other name is
// returned as it is.
std::string demangle(std::string_view symbol);

// The qualified name in one of Microsoft's decorated names, or the text itself where we cannot tell.
std::string undecorate_msvc(std::string_view symbol);

}  // namespace t2s
