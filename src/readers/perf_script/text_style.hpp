// How one file of `perf script` text is laid out, which decides where its samples begin and end.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "header_line.hpp"

namespace t2s::perf {

// The surest kind of header in a file. A looser kind counts only if a frame follows it, or else a warning could pass
// for one.
enum class Layout : std::uint8_t { timed, untimed, bare };

struct Style {
  Layout layout = Layout::timed;
  // Mail and some terminals put a blank line after every line. Only a header can then end a sample.
  bool double_spaced = false;
};

std::optional<Header> parse_header(std::string_view line, Layout layout);
bool is_comment(std::string_view line);

// The layout that the text has if it is perf's. The result is empty if no line of it could be.
std::optional<Layout> detect_layout(std::string_view head);
Style detect_style(std::string_view head);

// The length of the longest start of the text that holds only whole samples, and has at most `most` bytes.
std::size_t whole_samples_length(std::string_view text, Style style, std::size_t most = SIZE_MAX);

}  // namespace t2s::perf
