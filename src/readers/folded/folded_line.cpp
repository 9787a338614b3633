#include "folded_line.hpp"

#include "trace2speedscope/base/pasted_text.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s::folded {
namespace {

bool is_zero(std::string_view number) {
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  return mantissa.find_first_of("123456789") == npos;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view line) {
  remove_prefix(line, "\xEF\xBB\xBF");
  return line;
}

bool is_comment(std::string_view line) {
  return line.empty() || line == "#" || (line.starts_with("# ") && !contains(line, ";"));
}

std::optional<Line> parse_line(std::string_view text) {
  const std::size_t blank = text.find_last_of(" \t");
  if (blank == npos) return std::nullopt;
  const std::string_view number = text.substr(blank + 1);
  const std::string_view stack = trim(text.substr(0, blank));
  // A pasted command can end in a number too.
  if (!contains(stack, ";") && contains(stack, " ") && starts_with_prompt(stack)) return std::nullopt;
  if (const auto millionths = parse_decimal(number, most_decimals)) {
    const Weight one = power_of_ten(most_decimals);
    return Line{stack, {*millionths / one, *millionths % one}, *millionths == 0 && !is_zero(number)};
  }
  if (const auto whole = parse_decimal(number, 0)) return Line{stack, {*whole, 0}};
  return std::nullopt;
}

}  // namespace t2s::folded
