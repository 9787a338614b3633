// Small ASCII helpers. None depends on the locale, so that a Turkish "i" or a decimal comma cannot reach a result.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

constexpr auto npos = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

constexpr std::string_view trim_front(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}
constexpr std::string_view trim_back(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}
constexpr std::string_view trim(std::string_view text) { return trim_back(trim_front(text)); }
constexpr bool contains(std::string_view text, std::string_view part) { return text.find(part) != npos; }

// These return whether the text had that part.
bool remove_prefix(std::string_view& text, std::string_view prefix);
bool remove_suffix(std::string_view& text, std::string_view suffix);
bool remove_suffix_any_case(std::string_view& text, std::string_view suffix);

// Removes and returns the text before the next separator, or all of it.
std::string_view take_until(std::string_view& text, char separator);
// Removes and returns the next run of non-blanks.
std::string_view take_word(std::string_view& text);
std::vector<std::string_view> split(std::string_view text, char separator);

std::string to_lower(std::string_view text);
bool equal_any_case(std::string_view left, std::string_view right);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

std::string join(const std::vector<std::string>& items, std::string_view separator);
// "a, b, c and 4 more"
std::string list_some(const std::vector<std::string>& items, std::size_t most);

// What follows the last slash of either kind, since traces carry paths of other systems.
std::string_view base_name(std::string_view path);

// The whole text as a number.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

// A non-negative decimal number times 10^decimals, rounded to the nearest; empty beyond limits::magnitude.
std::optional<std::int64_t> parse_decimal(std::string_view text, int decimals);

}  // namespace t2s
