#include "trace2speedscope/readers/text_formats.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {

void UnreadableLines::add(std::uint64_t line_number, std::string_view line, std::uint64_t count) {
  if (count > 0 && lines_.count == 0) {
    lines_.first = formatted("line {}: \"{}\"", line_number, clip_back(valid_utf8(trim(line.substr(0, 400))), 60));
  }
  lines_.count += count;
}

void UnreadableLines::refuse_if_most(std::uint64_t readable_lines, std::string_view format) const {
  // A prompt, a title and a warning may stand above even the shortest profile.
  constexpr std::uint64_t stray_lines = 4;
  if (lines_.count <= readable_lines || lines_.count <= stray_lines) return;
  throw Error(
      formatted("is in an unknown format: it resembles {0} text, but {1} of its {2} cannot be read as that; the first "
                "is {3}. --input-format {0} reads the rest",
                format, format_count(lines_.count), format_count(lines_.count + readable_lines, "line"), lines_.first));
}

void UnreadableLines::report(Diagnostics& diagnostics) const {
  if (lines_.count == 0) return;
  diagnostics.damage(formatted("skipped {} that could not be read; the first is {}", format_count(lines_.count, "line"),
                               lines_.first));
}

Frame imported_frame(std::string_view name, std::string_view module) {
  const std::size_t mark = name.find('!');
  if (module.empty() && mark != npos && mark > 0) {
    // Not C++'s operator!, and not an exclamation mark inside a signature.
    const std::string_view prefix = name.substr(0, mark);
    if (prefix.find_first_of(" (<:") == npos && prefix != "operator") module = prefix;
  }
  const bool is_marker = module.empty() && ((name.starts_with('[') && name.ends_with(']')) ||
                                            name.starts_with("Thread (") || name.starts_with("Process "));
  return {name, {}, module, is_marker ? FrameKind::marker : FrameKind::plain};
}

void warn_of_vanished_weights(std::uint64_t count, Diagnostics& diagnostics) {
  if (count == 0) return;
  diagnostics.warn(formatted("rounded {} to zero: the least is a nanosecond, a byte, or a millionth of a count",
                             format_count(count, "tiny weight")));
}

int decimals_needed(std::int64_t millionths) {
  int decimals = most_decimals;
  for (; decimals > 0 && millionths % 10 == 0; millionths /= 10) --decimals;
  return decimals;
}

}  // namespace t2s
