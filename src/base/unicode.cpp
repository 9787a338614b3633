#include "trace2speedscope/base/unicode.hpp"

#include <utf8/unchecked.h>

#include <cstdint>
#include <cstring>
#include <iterator>

#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

constexpr std::string_view ellipsis = "…";
constexpr char16_t replacement_character = 0xFFFD;

bool within(char32_t value, char32_t low, char32_t high) { return value >= low && value <= high; }
bool is_high_surrogate(char32_t unit) { return within(unit, 0xD800, 0xDBFF); }
bool is_low_surrogate(char32_t unit) { return within(unit, 0xDC00, 0xDFFF); }

// Names in .NET and Windows may hold half a pair. utfcpp can replace what is invalid only in UTF-8.
void replace_unpaired_surrogates(std::u16string& units) {
  for (std::size_t index = 0; index < units.size(); ++index) {
    if (is_high_surrogate(units[index]) && index + 1 < units.size() && is_low_surrogate(units[index + 1])) {
      ++index;
    } else if (is_high_surrogate(units[index]) || is_low_surrogate(units[index])) {
      units[index] = replacement_character;
    }
  }
}

std::u32string code_points_of(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::u32string code_points(valid.size(), 0);
  code_points.erase(utf8::unchecked::utf8to32(valid.begin(), valid.end(), code_points.begin()), code_points.end());
  return code_points;
}

// These are the control characters, the line separators, the overrides of direction and what XML forbids.
bool is_unprintable(char32_t c) {
  return c < 0x20 || within(c, 0x7F, 0x9F) || within(c, 0x2028, 0x202E) || within(c, 0x2066, 0x2069) ||
         within(c, 0xFFFE, 0xFFFF);
}

// Combining accents take no column. The large blocks of East Asian scripts and of emoji take two.
std::size_t width_of(char32_t c) {
  if (within(c, 0x300, 0x36F)) return 0;
  const bool wide = within(c, 0x1100, 0x115F) || within(c, 0x2E80, 0xA4CF) || within(c, 0xAC00, 0xD7A3) ||
                    within(c, 0xF900, 0xFAFF) || within(c, 0xFF00, 0xFF60) || within(c, 0x1F300, 0x1FAFF) ||
                    within(c, 0x20000, 0x3FFFD);
  return wide ? 2 : 1;
}

}  // namespace

void append_utf8(char32_t code_point, std::string& text) {
  utf8::unchecked::append(code_point, std::back_inserter(text));
}

void append_utf16_as_utf8(std::string_view units, std::string& text) {
  std::u16string aligned(units.size() / sizeof(char16_t), 0);
  if (aligned.empty()) return;
  std::memcpy(aligned.data(), units.data(), aligned.size() * sizeof(char16_t));
  replace_unpaired_surrogates(aligned);
  constexpr std::size_t most_bytes_per_unit = 3;
  const std::size_t start = text.size();
  text.resize(start + most_bytes_per_unit * aligned.size());
  const char* const end = utf8::unchecked::utf16to8(aligned.begin(), aligned.end(), text.data() + start);
  text.resize(static_cast<std::size_t>(end - text.data()));
}

std::string utf8_to_utf16(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::u16string units;
  utf8::unchecked::utf8to16(valid.begin(), valid.end(), std::back_inserter(units));
  return {reinterpret_cast<const char*>(units.data()), units.size() * sizeof(char16_t)};
}

bool is_valid_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string valid_utf8(std::string_view text) {
  if (is_valid_utf8(text)) return std::string(text);
  std::string valid;
  utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char32_t code_point : code_points_of(text)) {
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
  for (const char32_t code_point : code_points_of(text)) width += width_of(code_point);
  return width;
}

std::string clip_back(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string kept;
  std::size_t taken = display_width(ellipsis);
  for (const char32_t code_point : code_points_of(text)) {
    taken += width_of(code_point);
    if (taken > width) break;
    append_utf8(code_point, kept);
  }
  return kept += ellipsis;
}

}  // namespace t2s
