// Numbers and strings as the Flight Recorder writes them. The format has no specification; the reference is the JDK's
// own parser, in the package jdk.jfr.internal.consumer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::jfr {

// Seven bits a byte, low bits first. Unlike in other formats, the ninth byte is the last and has eight bits.
inline std::uint64_t read_number(ByteCursor& bytes) {
  constexpr unsigned last_shift = 56;
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < last_shift; shift += 7) {
    const std::uint8_t byte = bytes.u8();
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return value | std::uint64_t{bytes.u8()} << last_shift;
}

// The number of items that follow, each of which takes a byte at least.
inline std::uint64_t read_count(ByteCursor& bytes) {
  const std::uint64_t count = read_number(bytes);
  if (count > bytes.left()) bytes.fail("a list is longer than the event that holds it");
  return count;
}

// A string is either spelled out, or is the key of a constant. The first kind is appended to `text`, if that is given.
std::optional<std::uint64_t> read_string(ByteCursor& bytes, std::string* text);

}  // namespace t2s::jfr
