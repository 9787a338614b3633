#include "lines_above.hpp"

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {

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
