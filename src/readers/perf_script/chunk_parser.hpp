// Turns a piece of text that starts and ends between samples into headers and frames. It touches nothing shared, so
// several can run at once.
#pragma once

#include <string_view>
#include <vector>

#include "frame_lines.hpp"

namespace t2s::perf {

// The surest kind of header in a file. A looser kind counts only if a frame follows it, or a warning could pass for
// one.
enum class Layout : std::uint8_t { timed, untimed, bare };

struct Style {
  Layout layout = Layout::timed;
  // Mail and some terminals put a blank line after every line. Only a header can then end a sample.
  bool double_spaced = false;
};

// Empty if this is not perf's text.
std::optional<Layout> detect_layout(std::string_view head);
Style detect_style(std::string_view head);
// The length of the longest start of the text that holds only whole samples.
std::size_t whole_samples_length(std::string_view text, Style style);

struct FrameUse {
  std::uint32_t line = 0;
  bool inlined = false;  // as its source line says
};

struct ParsedRecord {
  Header header;
  std::uint64_t line_number = 0;
  std::size_t first_frame = 0;  // leaf first
  std::size_t frame_count = 0;
  bool cut_off = false;
};

// Line numbers count from the chunk's start.
struct Chunk {
  std::vector<ParsedRecord> records;
  std::vector<FrameUse> frames;
  std::vector<std::string_view> comments;
  std::uint64_t line_count = 0;
  std::uint64_t unreadable_lines = 0;
  std::uint64_t first_unreadable_number = 0;
  std::string_view first_unreadable;
  bool cut_off = false;
};

class ChunkParser {
 public:
  explicit ChunkParser(Style style) : layout_(style.layout), double_spaced_(style.double_spaced) {}

  // `broken_off` says that the stream failed after this text. The result lasts until the next call.
  const Chunk& parse(std::string_view text, bool broken_off = false);
  FrameLines& lines() { return lines_; }

 private:
  enum class State : std::uint8_t {
    between,    // no sample is open
    doubtful,   // after a line that is a header only if a frame follows
    open,       // after a header or a frame
    own_frame,  // after a header that ends in a frame, which a call chain would replace
  };

  void read_line(std::string_view line);
  bool read_frame(std::string_view line);
  void read_expected_frames(std::string_view& text);
  bool read_header(std::string_view line);
  void open_record(const Header& header, bool certain);
  void close_record();
  void count_unreadable(std::string_view line, std::uint64_t number);
  [[nodiscard]] bool is_unfinished(std::string_view last_line);

  Layout layout_;
  bool double_spaced_;
  FrameLines lines_;
  Chunk chunk_;
  State state_ = State::between;
  std::string_view doubtful_line_;
};

}  // namespace t2s::perf
