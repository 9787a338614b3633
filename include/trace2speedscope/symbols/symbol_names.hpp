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
// own events. The maps of a precompiled `image` leave the assembly out. Empty for any other kind of name.
std::optional<FunctionName> parse_dotnet_map_name(std::string_view text, std::string_view image = {});
// Without what tells apart copies of one thing: V8's mark of a tier, and the serial number of a .NET stub.
std::string without_jit_variant(std::string_view symbol);

// Itanium C++ and legacy Rust names, as perf prints them: no return type, parameters or hash. Any other name is
// returned as it is.
std::string demangle(std::string_view symbol);

// The qualified name in one of Microsoft's decorated names, or the text itself where we cannot tell.
std::string undecorate_msvc(std::string_view symbol);

}  // namespace t2s
