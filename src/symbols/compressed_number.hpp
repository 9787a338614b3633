// The numbers of ECMA-335 II.23.2, which both kinds of PDB use. They are big-endian, and take one, two or four bytes as
// the first starts with the bits 0, 10 or 110.
#pragma once

#include <cstdint>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s {

struct CompressedNumber {
  std::uint32_t value;
  unsigned bits;
};

inline CompressedNumber read_compressed(ByteCursor& bytes) {
  const std::uint32_t first = bytes.u8();
  if (first < 0x80) return {first, 7};
  if (first < 0xC0) return {(first & 0x3F) << 8 | bytes.u8(), 14};
  if (first >= 0xE0) bytes.fail("a compressed number has an impossible first byte");
  std::uint32_t value = first & 0x1F;
  for (int byte = 0; byte < 3; ++byte) value = value << 8 | bytes.u8();
  return {value, 29};
}

inline std::uint32_t compressed_unsigned(ByteCursor& bytes) { return read_compressed(bytes).value; }

}  // namespace t2s
