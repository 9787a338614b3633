#include "trace2speedscope/base/text.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {
namespace {

char lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

}  // namespace

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  return text.ends_with(suffix) && remove_suffix_any_case(text, suffix);
}

bool remove_suffix_any_case(std::string_view& text, std::string_view suffix) {
  if (text.size() < suffix.size() || !equal_any_case(text.substr(text.size() - suffix.size()), suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string_view take_word(std::string_view& text) {
  text = trim_front(text);
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  const bool ends_empty = text.empty() || text.back() == separator;
  while (!text.empty()) parts.push_back(take_until(text, separator));
  if (ends_empty) parts.emplace_back();
  return parts;
}

std::string to_lower(std::string_view text) {
  std::string lowered(text);
  std::transform(lowered.begin(), lowered.end(), lowered.begin(), lower);
  return lowered;
}

bool equal_any_case(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](char a, char b) { return lower(a) == lower(b); });
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t found = text.find(from); found != npos; found = text.find(from)) {
    result.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  return result += text;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string joined;
  for (const std::string& item : items) {
    if (&item != &items.front()) joined += separator;
    joined += item;
  }
  return joined;
}

std::string list_some(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() <= most) return join(items, ", ");
  const std::vector<std::string> shown(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most));
  return formatted("{} and {} more", join(shown, ", "), items.size() - most);
}

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

std::optional<std::int64_t> parse_decimal(std::string_view text, int decimals) {
  std::int64_t shift = decimals;
  if (const std::size_t mark = text.find_first_of("eE"); mark != npos) {
    std::string_view exponent_text = text.substr(mark + 1);
    remove_prefix(exponent_text, "+");
    const auto exponent = parse_integer<std::int16_t>(exponent_text);
    if (!exponent) return std::nullopt;
    shift += *exponent;
    text = text.substr(0, mark);
  }
  const std::string_view whole = take_until(text, '.');
  if (whole.empty() && text.empty()) return std::nullopt;
  std::int64_t digits_wanted = static_cast<std::int64_t>(whole.size()) + shift;
  std::int64_t value = 0;
  const auto append_digit = [&value](char digit) {
    value = value > limits::magnitude / 10 ? limits::magnitude : value * 10 + (digit - '0');
  };
  for (const std::string_view part : {whole, text}) {
    for (const char digit : part) {
      if (!is_digit(digit)) return std::nullopt;
      if (digits_wanted > 0) append_digit(digit);
      if (digits_wanted == 0 && digit >= '5') ++value;
      --digits_wanted;
    }
  }
  for (digits_wanted = std::min<std::int64_t>(digits_wanted, 20); digits_wanted > 0; --digits_wanted) append_digit('0');
  return value < limits::magnitude ? std::optional(value) : std::nullopt;
}

}  // namespace t2s
