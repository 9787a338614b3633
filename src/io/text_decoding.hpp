// Text is UTF-16 if it starts with that byte order mark, and otherwise it is UTF-8. Nothing else decides.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "trace2speedscope/io/input.hpp"

namespace t2s {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

enum class ByteOrder : std::uint8_t { little_endian, big_endian };

// Empty unless the first four bytes begin with a UTF-16 mark.
std::optional<ByteOrder> utf16_byte_order(std::string_view head);
// Gives the text as UTF-8, with its mark.
std::unique_ptr<Source> utf16_source(std::unique_ptr<Input> input, ByteOrder order);

}  // namespace t2s
