// Reads the names that .NET and V8 write into the map files from which perf names compiled code.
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

// Converts `instance void [Assembly] Ns.Type::Method(int32)[Tier]`, as .NET writes it for perf, to the form that the
// runtime's own events have. The map of a precompiled `image` leaves the assembly out. Any other name gives nothing.
std::optional<FunctionName> parse_dotnet_map_name(std::string_view text, std::string_view image = {});

// Removes what tells apart copies of one function: V8's mark of a tier, and the serial number of a .NET stub.
std::string without_jit_variant(std::string_view symbol);

}  // namespace t2s
