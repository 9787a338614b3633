// The runtime's events give a method as three strings: its type, its name and its signature.
#pragma once

#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::clr {

// Reads the first two as "Type.Method". These functions replace the text, whose memory can then serve many methods.
inline void read_method_name(ByteCursor& fields, std::string& name) {
  name.clear();
  append_utf16_as_utf8(fields.utf16_units(), name);
  name += '.';
  append_utf16_as_utf8(fields.utf16_units(), name);
}

// The return type comes before the parameters, and is left out.
inline void read_parameters(ByteCursor& fields, std::string& signature) {
  signature.clear();
  append_utf16_as_utf8(fields.utf16_units(), signature);
  signature.erase(0, signature.find('('));
}

}  // namespace t2s::clr
