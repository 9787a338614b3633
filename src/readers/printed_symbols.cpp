#include "printed_symbols.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s {

bool is_printed_address(std::string_view text) {
  return remove_prefix(text, "0x") && !text.empty() && std::all_of(text.begin(), text.end(), is_hex_digit);
}

bool is_apple_system_path(std::string_view path) {
  // A simulator's system lies inside Xcode. /System/Volumes/Data holds the users' own files.
  if (contains(path, "/RuntimeRoot/")) return true;
  return path.starts_with("/usr/lib/") || (path.starts_with("/System/") && !path.starts_with("/System/Volumes/Data/"));
}

FrameId PrintedSymbols::intern(Frame frame) {
  // Apple's demangler puts the suffix of link-time optimisation after a blank, which hides a Rust name's hash.
  const std::string_view symbol = frame.name.substr(0, frame.name.find(" (.llvm."));
  if (symbol.empty() || symbol == "???" || symbol == "[unknown]" || is_printed_address(symbol))
    return frames_.unnamed(frame.module, frame.kind, frame.module_path);
  const DemangledName name = demangler_.demangle(symbol);
  frame.name = name.name;
  frame.overload = name.parameters;
  return frames_.intern(frame);
}

}  // namespace t2s
