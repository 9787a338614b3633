#include "json_start.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {
namespace {

std::size_t find_json_start(std::string_view head) {
  constexpr std::size_t most_lines_above = 8;
  std::string_view rest = head;
  for (std::size_t line = 0; line <= most_lines_above && !rest.empty(); ++line) {
    rest = trim_front(rest);
    // PHP's outermost frame is {main} and a log's line may start with [info], so a bracket alone is not enough.
    const auto opens = [rest](char bracket, char next) {
      return rest.starts_with(bracket) && trim_front(rest.substr(1)).starts_with(next);
    };
    if (opens('{', '"') || opens('[', '{')) return head.size() - rest.size();
    take_until(rest, '\n');
  }
  return npos;
}

}  // namespace

std::optional<JsonShape> outermost_json_shape(std::string_view head) {
  const std::size_t start = find_json_start(head);
  if (start == npos) return std::nullopt;
  return head[start] == '{' ? JsonShape::object : JsonShape::array;
}

bool has_json_key(std::string_view head, std::string_view key) {
  const std::string quoted = formatted("\"{}\"", key);
  for (std::size_t at = head.find(quoted); at != npos; at = head.find(quoted, at + 1)) {
    if (trim_front(head.substr(at + quoted.size())).starts_with(':')) return true;
  }
  return false;
}

void skip_lines_above_json(Content& content, Diagnostics& diagnostics) {
  const std::size_t start = find_json_start(content.head());
  if (start == npos) return;
  UnreadableLines above;
  std::uint64_t number = 0;
  for (const std::string_view line : split(content.input().take(start), '\n')) {
    ++number;
    if (!trim(line).empty()) above.add(number, line);
  }
  above.report(diagnostics);
}

}  // namespace t2s
