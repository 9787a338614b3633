// Finds every line end of a chunk in one pass. Lines of perf text are short, so a call of memchr for each would spend
// most of its time on starting and on a mispredicted end.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace t2s::perf {

// The offset of each '\n' in a text below 4 GiB. The result lies in `room`, which only grows.
std::span<const std::uint32_t> find_line_ends(std::string_view text, std::vector<std::uint32_t>& room);

}  // namespace t2s::perf
