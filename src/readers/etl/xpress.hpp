#pragma once

#include <span>
#include <string_view>

namespace t2s::etl {

// The "plain LZ77" of [MS-XCA]. Stops when the output is full, or where the input ends or makes no sense, and returns
// the bytes produced.
std::size_t decompress_xpress(std::string_view input, std::span<char> output);

}  // namespace t2s::etl
