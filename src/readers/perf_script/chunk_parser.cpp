#include "chunk_parser.hpp"

#include <algorithm>

#include "line_ends.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// Only these side records can be told to be whole from their text.
bool is_whole_side_record(std::string_view line) {
  return contains(line, "PERF_RECORD_") && (line.ends_with(')') || line.ends_with(" IN") || line.ends_with(" OUT") ||
                                            line.ends_with(" preempt") || line.ends_with("_ROUND"));
}

}  // namespace

const Chunk& ChunkParser::parse(std::string_view text, bool broken_off) {
  // Addresses differ between processes, so a long recording can have any number of distinct lines.
  if (lines_.bytes() > 24 * limits::mebibyte) lines_ = {};
  chunk_.records.clear();
  chunk_.frames.clear();
  chunk_.comments.clear();
  chunk_.line_count = chunk_.unreadable_lines = chunk_.known_frames = 0;
  chunk_.cut_off = broken_off;
  // Whether a last line without an ending is whole is judged by the frames before it, so those have to be parsed.
  const std::string_view searched = text.ends_with('\n') && !double_spaced_ ? text : "";
  find_chains(searched, find_line_ends(searched, line_ends_), chains_);
  if (known_ != nullptr) known_->look_up(chains_);
  auto next_chain = chains_.begin();
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(end == npos ? text.size() : end + 1);
    ++chunk_.line_count;
    if (end == npos && (broken_off || !is_whole(line))) {
      note_cut_line(line);
      break;
    }
    read_line(line);
    if (next_chain != chains_.end() && next_chain->text.data() == text.data()) read_chain(*next_chain++, text);
  }
  if (broken_off && state_ == State::open) chunk_.records.back().cut_off = true;
  close_record();
  return chunk_;
}

// perf ends every line, but an editor or a shell may take the last line ending away. A last line without one therefore
// counts as whole only if it ends as a line of its kind must.
bool ChunkParser::is_whole(std::string_view last_line) const {
  const std::string_view line = trim_back(last_line);
  if (line.empty()) return last_line == "\r";
  if (is_whole_side_record(line)) return true;
  const std::optional<Header> header = line.starts_with('\t') ? std::nullopt : parse_header(line, layout_);
  if (header && header->frame.empty() && line.ends_with(':') && !chunk_.records.empty()) {
    const ParsedRecord& before = chunk_.records.back();
    return before.frame_count == 0 && before.header.event == header->event && before.header.payload.empty();
  }
  const std::optional<FrameLine> frame = parse_frame_line(header && !header->frame.empty() ? header->frame : line);
  if (!frame) return false;
  if (has_module_path(*frame)) return true;
  if (frame->symbol.empty() || frame->module.empty()) return false;
  // The parentheses may be a module that is no path, or a part of a C++ name.
  const auto has_same_module = [&](LineId id) { return lines_[id].value_or(FrameLine{}).module == frame->module; };
  return chunk_.frames.empty() || std::any_of(chunk_.frames.begin(), chunk_.frames.end(), has_same_module);
}

void ChunkParser::note_cut_line(std::string_view line) {
  chunk_.cut_off = true;
  if (state_ != State::open) return;
  // After a sample that has no call chain, the line may be the start of the next header.
  ParsedRecord& record = chunk_.records.back();
  record.cut_off = record.frame_count > 0 || line.starts_with('\t');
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
    read_frame_detail(line);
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

void ChunkParser::read_frame_detail(std::string_view line) {
  LineId& frame = chunk_.frames.back();
  if (keeps_source_lines_) {
    frame = lines_.with_source_line(frame, line);
  } else if (line.ends_with(inlined_suffix)) {
    frame = lines_.with_source_line(frame, inlined_suffix);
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
  const LineId id = lines_.intern(line);
  if (!lines_.is_frame(id)) return false;
  if (state_ == State::between) open_record({}, true);
  ParsedRecord& record = chunk_.records.back();
  if (state_ == State::own_frame) {
    chunk_.frames.pop_back();
    record.frame_count = 0;
  }
  state_ = State::open;
  chunk_.frames.push_back(id);
  ++record.frame_count;
  return true;
}

// The quick way through a chain that is as perf printed it. Whatever this leaves in `text` is read line by line.
void ChunkParser::read_chain(const ChainText& chain, std::string_view& text) {
  if (state_ != State::open || chunk_.records.back().frame_count > 0) return;
  ParsedRecord& record = chunk_.records.back();
  const std::string_view after = text.substr(chain.text.size());
  // The idle task's frames say whether its sample counts.
  const bool stands_for_stack =
      !record.header.is_of_idle_task() && (after.starts_with('\n') || after.starts_with("\r\n"));
  if (stands_for_stack && chain.stack != StackId::root) {
    record.chain = &chain;
    chunk_.line_count += chain.line_count();
    chunk_.known_frames += chain.line_count();
    text = after;
    return;
  }
  record.frame_count = lines_.take_frames(chain, chunk_.frames);
  text.remove_prefix(chain.line_ends[record.frame_count] - chain.line_ends[0]);
  chunk_.line_count += record.frame_count;
  if (stands_for_stack && record.frame_count == chain.line_count()) record.chain = &chain;
}

void ChunkParser::open_record(const Header& header, bool certain) {
  close_record();
  chunk_.records.push_back({header, chunk_.line_count, chunk_.frames.size()});
  if (header.is_side_record()) return;
  state_ = certain ? State::open : State::doubtful;
  if (!certain || header.frame.empty()) return;
  const LineId id = lines_.intern(header.frame);
  if (!lines_[id]) return;
  chunk_.frames.push_back(id);
  chunk_.records.back().frame_count = 1;
  state_ = State::own_frame;
}

void ChunkParser::close_record() {
  if (state_ == State::doubtful) {
    count_unreadable(doubtful_line_, chunk_.records.back().line_number);
    chunk_.records.pop_back();
  } else if (state_ != State::between && chunk_.records.back().header.is_of_idle_task()) {
    ParsedRecord& record = chunk_.records.back();
    const std::span<const LineId> frames = chunk_.frames_of(record);
    record.is_idle = std::none_of(frames.begin(), frames.end(), [&](LineId id) { return lines_.is_in_interrupt(id); });
  }
  state_ = State::between;
}

void ChunkParser::count_unreadable(std::string_view line, std::uint64_t number) {
  if (chunk_.unreadable_lines++ > 0 && chunk_.first_unreadable_number < number) return;
  chunk_.first_unreadable = line;
  chunk_.first_unreadable_number = number;
}

}  // namespace t2s::perf
