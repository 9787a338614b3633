#include "recognition.hpp"

#include <algorithm>

#include "chunk_parser.hpp"
#include "preamble.hpp"
#include "readers/perf/event_name.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// perf pads an address to 16 columns after a tab or a blank, and an editor may have made 4 or 8 blanks of the tab.
bool has_padded_address(std::string_view line) {
  std::string_view rest = line;
  take_word(rest);
  const std::size_t columns = line.size() - rest.size();
  return is_blank(line.front()) && (columns == 17 || columns == 20 || columns == 24);
}

// Other tools print indented numbers too: DTrace its counts, and macOS's `sample` a count before each name.
bool is_frame_of_perf(std::string_view text, const FrameLine& frame) {
  if (text.starts_with('\t')) return has_padded_address(text) || !frame.module.empty();
  if (has_module_path(frame)) return true;
  return has_padded_address(text) && frame.module.empty() && !contains(frame.symbol, "  (in ");
}

bool is_name_of_event(std::string_view printed) {
  const std::string_view base = parse_event_name(printed).base;
  const auto is_allowed = [](char c) { return is_letter(c) || is_digit(c) || contains("_-.:", {&c, 1}); };
  return !base.empty() && !is_digit(base.front()) && std::all_of(base.begin(), base.end(), is_allowed);
}

// A line of a log may have a name, a number and a time too, but then goes on in free text.
bool is_header_of_perf(const Header& header) {
  if (!header.time || !header.tid) return false;
  if (header.is_side_record()) return true;
  return is_name_of_event(header.event) && (header.payload.empty() || is_tracepoint(header.event));
}

}  // namespace

bool is_perf_text(std::string_view head) {
  if (!detect_layout(head)) return false;
  const Style style = detect_style(head);
  ChunkParser parser(style);
  const Chunk& chunk = parser.parse(head);
  if (std::any_of(chunk.comments.begin(), chunk.comments.end(), is_preamble_line)) return true;

  const auto is_sure_frame = [&](LineId id) {
    return is_frame_of_perf(parser.lines().text(id), parser.lines()[id].value_or(FrameLine{}));
  };
  std::size_t with_sure_frame = 0;
  std::size_t with_sure_header = 0;
  for (const ParsedRecord& record : chunk.records) {
    const std::span<const LineId> frames = chunk.frames_of(record);
    if (std::any_of(frames.begin(), frames.end(), is_sure_frame)) ++with_sure_frame;
    if (is_header_of_perf(record.header)) ++with_sure_header;
  }
  // Any short line passes for a bare header. bpftrace prints frames as perf does, but has a count after each stack.
  if (style.layout == Layout::bare) {
    return 2 * with_sure_frame > chunk.records.size() && 2 * chunk.unreadable_lines < chunk.records.size();
  }
  return with_sure_frame > 0 || 2 * with_sure_header > chunk.records.size();
}

}  // namespace t2s::perf
