// Writes one block of a deflate stream (RFC 1951) from literals and matches that the caller has chosen. zlib and
// libdeflate take only bytes, and their own search for matches is nearly all of their time.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace t2s {

struct DeflateToken {
  static constexpr std::size_t longest_match = 258;
  static constexpr std::size_t farthest_match = 32'768;

  std::uint16_t value;     // a literal byte, or the length of a match
  std::uint16_t distance;  // zero for a literal
};

// The block is not the stream's last, and it ends on a whole byte, so that any other may follow it.
std::string deflate_block(std::span<const DeflateToken> tokens);

}  // namespace t2s
