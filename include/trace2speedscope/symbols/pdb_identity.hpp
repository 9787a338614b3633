#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s {

// What ties an image to the one PDB that was built with it.
struct PdbIdentity {
  std::string name;  // the file's name as a trace gives it: not to be trusted
  std::string guid;  // 32 upper-case hexadecimal digits
  std::uint32_t age = 0;

  auto operator<=>(const PdbIdentity&) const = default;
};

// Reads 16 bytes and spells them in their printed order.
std::string read_guid(ByteCursor& bytes);

}  // namespace t2s
