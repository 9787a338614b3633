// The reports that DTrace, bpftrace, bcc and `sample` print for people to read. They are often copied from a web page
// or a mail, which keep their layout with no-break spaces, so those count as spaces.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "trace2speedscope/io/input.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {

std::string with_plain_spaces(std::string_view text);

// Gives `read_line` each line, and returns those for which it answered false. An Error gets the line's number.
UnreadableLines read_report(Input& input,
                            const std::function<bool(std::string_view line, std::uint64_t number)>& read_line);

}  // namespace t2s
