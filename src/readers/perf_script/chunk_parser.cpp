#include "chunk_parser.hpp"

#include <algorithm>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

// A frame has a module, or at least an address that is padded to 16 columns after a tab or a blank.
bool is_surely_frame(std::string_view line) {
  const auto frame = parse_frame_line(line);
  if (!frame) return false;
  std::string_view rest = line;
  take_word(rest);
  return (is_blank(line.front()) && line.size() - rest.size() >= 17) || !frame->module.empty();
}

std::optional<Header> parse_header(std::string_view line, Layout layout) {
  if (layout == Layout::timed) return parse_timed_header(line);
  return layout == Layout::untimed ? parse_untimed_header(line) : parse_bare_header(line);
}

}  // namespace

std::optional<Layout> detect_layout(std::string_view head) {
  if (head.substr(0, 1024).find('\0') != npos || head.starts_with("PERFILE2")) return std::nullopt;
  std::optional<Layout> layout;
  bool has_preamble = false;
  bool after_untimed_header = false;
  while (!head.empty()) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    has_preamble = has_preamble || line == "# ========";
    if (is_comment(line)) continue;
    const auto timed = line.starts_with('\t') ? std::nullopt : parse_timed_header(line);
    // Logs have times too, and a folded stack may hold any text.
    const bool has_more = timed && (!timed->event.empty() || !timed->frame.empty() || timed->is_side_record());
    const std::string_view next = trim_back(head.substr(0, head.find('\n')));
    if (timed && ((timed->tid && has_more && !contains(timed->payload, ";")) || is_surely_frame(next) ||
                  is_surely_frame(timed->frame))) {
      return Layout::timed;
    }
    const auto untimed = parse_untimed_header(line);
    if ((untimed && is_surely_frame(untimed->frame)) || (after_untimed_header && parse_frame_line(line))) {
      layout = Layout::untimed;
    }
    after_untimed_header = untimed.has_value();
    if (layout) continue;
    const auto bare = parse_bare_header(line);
    if ((line.starts_with('\t') && is_surely_frame(line)) || (bare && is_surely_frame(bare->frame)))
      layout = Layout::bare;
  }
  return !layout && has_preamble ? Layout::timed : layout;
}

Style detect_style(std::string_view head) {
  Style style{detect_layout(head).value_or(Layout::timed), false};
  if (style.layout != Layout::timed) return style;
  for (bool after_blank = false; !head.empty();) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    if (!line.empty() && is_blank(line.front()) && is_surely_frame(line) && !parse_timed_header(line)) {
      style.double_spaced = after_blank;
      if (!after_blank) break;
    }
    after_blank = line.empty();
  }
  return style;
}

std::size_t whole_samples_length(std::string_view text, Style style) {
  for (std::size_t end = text.rfind('\n'); end != npos && end > 0;) {
    const std::size_t start = text.rfind('\n', end - 1) + 1;
    const std::string_view line = trim_back(text.substr(start, end - start));
    if (line.empty() && !style.double_spaced) return end + 1;
    if (!line.starts_with('\t')) {
      const auto header = parse_header(line, style.layout);
      if (start > 0 && header && (header->time || (!header->frame.empty() && line.starts_with(' ')))) return start;
    }
    end = start - 1;
  }
  return 0;
}

const Chunk& ChunkParser::parse(std::string_view text, bool broken_off) {
  // Addresses differ between processes, so a long recording can have any number of distinct lines.
  if (lines_.bytes() > 24 * limits::mebibyte) lines_ = {};
  chunk_.records.clear();
  chunk_.frames.clear();
  chunk_.comments.clear();
  chunk_.line_count = chunk_.unreadable_lines = 0;
  chunk_.cut_off = broken_off;
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(end == npos ? text.size() : end + 1);
    ++chunk_.line_count;
    if (end == npos && is_unfinished(trim_back(line))) chunk_.cut_off = true;
    if (end != npos || !chunk_.cut_off) read_line(line);
    if (state_ == State::open && chunk_.records.back().frame_count > 0) read_expected_frames(text);
  }
  if (chunk_.cut_off && state_ == State::open) chunk_.records.back().cut_off = true;
  close_record();
  return chunk_;
}

// Whether a last line with no ending lacks the event or the module that the lines before it had.
bool ChunkParser::is_unfinished(std::string_view last_line) {
  if (chunk_.frames.empty() || last_line.empty()) return false;
  const std::optional<Header> header = last_line.starts_with('\t') ? std::nullopt : parse_timed_header(last_line);
  if (header && header->is_side_record()) return false;
  if (header && header->event.empty() && !chunk_.records.back().header.event.empty()) return true;
  const std::optional<FrameLine>& before = lines_[chunk_.frames.back().line];
  const bool has_frame = header ? !header->frame.empty() : last_line.starts_with('\t');
  return has_frame && before && !before->module.empty() && !last_line.ends_with(')');
}

void ChunkParser::read_line(std::string_view line) {
  line = trim_back(line);
  if (line.empty()) {
    if (!double_spaced_) close_record();
    return;
  }
  if (line.front() == '\t' && read_frame(line)) return;
  const bool has_frames =
      (state_ == State::open || state_ == State::own_frame) && chunk_.records.back().frame_count > 0;
  // Without times, a frame whose tab is gone can look like a header.
  const bool frames_first = layout_ != Layout::timed && state_ == State::open && line.ends_with(')');
  if (frames_first && read_frame(line)) return;
  if (layout_ == Layout::timed && read_header(line)) return;
  if (has_frames && is_frame_detail(line)) {
    chunk_.frames.back().inlined = chunk_.frames.back().inlined || line.ends_with(" (inlined)");
  } else if (is_comment(line)) {
    chunk_.comments.push_back(line);
  } else if (layout_ == Layout::timed || !read_header(line)) {
    if (line.starts_with("PERF_RECORD_") || line.starts_with('|') || (state_ != State::own_frame && read_frame(line)))
      return;
    const auto loose = state_ == State::open ? std::nullopt : parse_untimed_header(line);
    if (!loose) return count_unreadable(line, chunk_.line_count);
    open_record(*loose, false);
    doubtful_line_ = line;
  }
}

bool ChunkParser::read_header(std::string_view line) {
  const std::optional<Header> header = parse_header(line, layout_);
  if (!header || (layout_ == Layout::bare && state_ == State::open && header->frame.empty())) return false;
  open_record(*header, layout_ != Layout::bare || !header->frame.empty());
  doubtful_line_ = line;
  return true;
}

bool ChunkParser::read_frame(std::string_view line) {
  // With no header fields at all, perf prints nothing but the call chains.
  if (state_ == State::between && layout_ != Layout::bare) return false;
  const std::uint32_t id = lines_.intern(line);
  if (!lines_[id]) return false;
  if (state_ == State::between) open_record({}, true);
  ParsedRecord& record = chunk_.records.back();
  if (state_ == State::own_frame) {
    chunk_.frames.pop_back();
    record.frame_count = 0;
  }
  state_ = State::open;
  if (record.frame_count > 0 && line.front() == '\t') lines_.note_surprise(chunk_.frames.back().line, id);
  chunk_.frames.push_back({id, false});
  ++record.frame_count;
  return true;
}

void ChunkParser::read_expected_frames(std::string_view& text) {
  std::string_view rest = text;
  const std::size_t before = chunk_.frames.size();
  for (std::uint32_t id = chunk_.frames.back().line;;) {
    FrameLines::Expectation& next = lines_.expected_after(id);
    std::size_t end = next.text.size();
    if (end + 1 < rest.size() && rest[end] == '\r') ++end;
    if (end >= rest.size() || rest[end] != '\n' || next.id == FrameLines::none || !rest.starts_with(next.text)) break;
    rest.remove_prefix(end + 1);
    next.confirmed = true;
    id = next.id;
    chunk_.frames.push_back({id, false});
  }
  chunk_.line_count += chunk_.frames.size() - before;
  chunk_.records.back().frame_count += chunk_.frames.size() - before;
  text = rest;
}

void ChunkParser::open_record(const Header& header, bool certain) {
  close_record();
  chunk_.records.push_back({header, chunk_.line_count, chunk_.frames.size(), 0, false});
  if (header.is_side_record()) return;
  state_ = certain ? State::open : State::doubtful;
  if (!certain || header.frame.empty()) return;
  const std::uint32_t id = lines_.intern(header.frame);
  if (!lines_[id]) return;
  chunk_.frames.push_back({id, false});
  chunk_.records.back().frame_count = 1;
  state_ = State::own_frame;
}

void ChunkParser::close_record() {
  if (state_ == State::doubtful) {
    count_unreadable(doubtful_line_, chunk_.records.back().line_number);
    chunk_.records.pop_back();
  }
  state_ = State::between;
}

void ChunkParser::count_unreadable(std::string_view line, std::uint64_t number) {
  if (chunk_.unreadable_lines++ > 0 && chunk_.first_unreadable_number < number) return;
  chunk_.first_unreadable = line;
  chunk_.first_unreadable_number = number;
}

}  // namespace t2s::perf
