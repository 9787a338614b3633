#include "xpress.hpp"

#include <algorithm>
#include <optional>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"

namespace t2s::etl {
namespace {

// A length is in the first of several ever wider fields that is not at its maximum. Two matches share one byte for
// their 4-bit fields.
std::size_t read_length(unsigned low_bits, ByteCursor& input, std::optional<std::uint8_t>& spare_half) {
  if (low_bits < 7) return low_bits + std::size_t{3};
  std::size_t half = spare_half.value_or(0);
  if (spare_half) {
    spare_half.reset();
  } else {
    const std::uint8_t pair = input.u8();
    half = pair & 0xFU;
    spare_half = static_cast<std::uint8_t>(pair >> 4);
  }
  if (half < 15) return half + 10;
  if (const std::size_t byte = input.u8(); byte < 255) return byte + 25;
  std::size_t whole = input.u16();
  if (whole == 0) whole = input.u32();
  if (whole < 22) input.fail("a match has an impossible length");
  return whole + 3;
}

// This copies front to back, since a match may overlap what it writes.
void copy_match(char* to, std::size_t distance, std::size_t length) {
  const char* from = to - distance;
  if (distance >= length) {
    std::copy_n(from, length, to);
    return;
  }
  for (std::size_t done = 0; done < length; ++done) to[done] = from[done];
}

}  // namespace

std::size_t decompress_xpress(std::string_view input, std::span<char> output) {
  ByteCursor packed(input);
  std::size_t produced = 0;
  std::uint32_t flags = 0;
  unsigned flags_left = 0;
  std::optional<std::uint8_t> spare_half;
  try {
    while (produced < output.size() && !packed.at_end()) {
      if (flags_left == 0) {
        flags = packed.u32();
        flags_left = 32;
      }
      if (((flags >> --flags_left) & 1) == 0) {
        output[produced++] = static_cast<char>(packed.u8());
        continue;
      }
      const std::uint16_t token = packed.u16();
      const std::size_t distance = (token >> 3) + std::size_t{1};
      const std::size_t length = std::min(read_length(token & 7U, packed, spare_half), output.size() - produced);
      if (distance > produced) break;
      copy_match(output.data() + produced, distance, length);
      produced += length;
    }
  } catch (const Error&) {
    // The caller sees that the output is short.
  }
  return produced;
}

}  // namespace t2s::etl
