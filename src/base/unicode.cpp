#include "trace2speedscope/base/unicode.hpp"

#include <array>
#include <cstdint>

#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

constexpr std::string_view ellipsis = "…";

bool within(char32_t value, char32_t low, char32_t high) { return value >= low && value <= high; }

char32_t unit_at(std::string_view units, std::size_t offset) {
  return static_cast<std::uint8_t>(units[offset]) + char32_t{256} * static_cast<std::uint8_t>(units[offset + 1]);
}

bool is_unprintable(char32_t c) {
  return c < 0x20 || within(c, 0x7F, 0x9F) || within(c, 0x2028, 0x202E) || within(c, 0x2066, 0x2069) ||
         within(c, 0xFFFE, 0xFFFF);
}

std::size_t width_of(char32_t c) {
  if (within(c, 0x300, 0x36F)) return 0;
  const bool wide = within(c, 0x1100, 0x115F) || within(c, 0x2E80, 0xA4CF) || within(c, 0xAC00, 0xD7A3) ||
                    within(c, 0xF900, 0xFAFF) || within(c, 0xFF00, 0xFF60) || within(c, 0x1F300, 0x1FAFF) ||
                    within(c, 0x20000, 0x3FFFD);
  return wide ? 2 : 1;
}

}  // namespace

void append_utf8(char32_t code_point, std::string& text) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  constexpr std::array<char32_t, 4> lead_marks{0, 0xC0, 0xE0, 0xF0};
  unsigned following = code_point < 0x800 ? 1 : (code_point < 0x10000 ? 2 : 3);
  text += static_cast<char>(lead_marks[following] | (code_point >> (6 * following)));
  while (following-- > 0) text += static_cast<char>(0x80 | ((code_point >> (6 * following)) & 0x3F));
}

char32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (!within(lead, 0xC2, 0xF4)) return replacement_character;
  const unsigned following = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
  char32_t code_point = lead & (0x3FU >> following);
  for (unsigned taken = 0; taken < following; ++taken) {
    if (text.empty() || (text.front() & 0xC0) != 0x80) return replacement_character;
    code_point = (code_point << 6) | (static_cast<std::uint8_t>(text.front()) & 0x3FU);
    text.remove_prefix(1);
  }
  constexpr std::array<char32_t, 4> least{0, 0x80, 0x800, 0x10000};
  const bool valid = within(code_point, least[following], 0x10FFFF) && !within(code_point, 0xD800, 0xDFFF);
  return valid ? code_point : replacement_character;
}

void append_utf16_as_utf8(std::string_view units, std::string& text) {
  for (std::size_t offset = 0; offset + 1 < units.size(); offset += 2) {
    char32_t unit = unit_at(units, offset);
    if (within(unit, 0xD800, 0xDBFF) && offset + 3 < units.size() &&
        within(unit_at(units, offset + 2), 0xDC00, 0xDFFF)) {
      offset += 2;
      unit = 0x10000 + ((unit - 0xD800) << 10) + (unit_at(units, offset) - 0xDC00);
    }
    append_utf8(within(unit, 0xD800, 0xDFFF) ? replacement_character : unit, text);
  }
}

std::string utf8_to_utf16(std::string_view text) {
  std::string units;
  const auto append = [&units](char32_t unit) { units += {static_cast<char>(unit), static_cast<char>(unit >> 8)}; };
  while (!text.empty()) {
    const char32_t code_point = take_code_point(text);
    if (code_point >= 0x10000) append(0xD800 + ((code_point - 0x10000) >> 10));
    append(code_point >= 0x10000 ? 0xDC00 + (code_point & 0x3FF) : code_point);
  }
  return units;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) append_utf8(take_code_point(text), valid);
  return valid;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const char32_t code_point = take_code_point(text);
    const auto number = static_cast<std::uint32_t>(code_point);
    if (is_unprintable(code_point)) {
      safe += number < 0x100 ? formatted("\\x{:02x}", number) : formatted("\\u{:04x}", number);
    } else {
      append_utf8(code_point, safe);
    }
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += width_of(take_code_point(text));
  return width;
}

std::string clip_back(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string kept;
  for (std::size_t taken = 1; !text.empty();) {
    const char32_t code_point = take_code_point(text);
    taken += width_of(code_point);
    if (taken > width) break;
    append_utf8(code_point, kept);
  }
  return kept += ellipsis;
}

}  // namespace t2s
