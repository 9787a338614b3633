#include "printed_report.hpp"

#include <optional>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

std::string with_plain_spaces(std::string_view text) { return replace_all(text, no_break_space, " "); }

UnreadableLines read_report(Input& input,
                            const std::function<bool(std::string_view line, std::uint64_t number)>& read_line) {
  UnreadableLines unreadable;
  LineReader lines(input);
  std::string plain;
  while (std::optional<std::string_view> line = lines.next()) {
    if (contains(*line, no_break_space)) {
      plain = with_plain_spaces(*line);
      line = trim_back(plain);
    }
    try {
      if (!read_line(*line, lines.line_number())) unreadable.add(lines.line_number(), *line);
    } catch (const Error& error) {
      throw Error::at_line(lines.line_number(), error.message());
    }
  }
  return unreadable;
}

}  // namespace t2s
