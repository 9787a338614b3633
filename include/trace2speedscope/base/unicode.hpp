// UTF-8 and UTF-16. Whatever is not valid becomes U+FFFD; nothing here throws or looks at the locale.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

void append_utf8(char32_t code_point, std::string& text);

// `units` are little-endian pairs of bytes.
void append_utf16_as_utf8(std::string_view units, std::string& text);
std::string utf8_to_utf16(std::string_view text);

std::string valid_utf8(std::string_view text);
bool is_valid_utf8(std::string_view text);

// Valid UTF-8 with control and direction-changing characters written as escapes, safe for terminals and XML.
std::string printable(std::string_view text);

// Columns that printable text takes in a terminal.
std::size_t display_width(std::string_view text);
// The longest start of the text that fits, with an ellipsis if anything was removed.
std::string clip_back(std::string_view text, std::size_t width);

}  // namespace t2s
