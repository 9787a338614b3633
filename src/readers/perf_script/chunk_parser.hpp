// Turns a chunk of text, which starts and ends between samples, into records and frames. A parser touches nothing that
// is shared, so several can run at once.
//
// No line says what kind it is, and indentation proves nothing: perf pads a thread's name when it prints no call
// chain, and mail turns tabs into blanks. The parser therefore has a state, and tries each line as the kinds that can
// come next. Nearly all lines are frames that it has met before, so it gives each distinct line an id. A whole chain
// that is among the KnownStacks is passed over.
//
//   text                                       state after it   result
//   app 7 1.001: 1000 cycles:                  open             record 0
//   <tab> 10 parse (/app)                      open             frame: line 0
//   <tab> 20 main (/app)                       open             frame: line 1
//   <blank>                                    between
//   Warning: 3 lost chunks                     between          an unreadable line
//   app 7 1.002: 1000 cycles:  20 main (/app)  own_frame        record 1, with the one frame in its header
//   app 7 1.003: 1000 cycles:                  open             record 2
//   <tab> 10 parse (/app)                      open             frame: line 0, found by its hash
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frame_line_table.hpp"
#include "header_line.hpp"
#include "known_stacks.hpp"
#include "text_style.hpp"

namespace t2s::perf {

// A sample or a side record.
struct ParsedRecord {
  Header header;
  std::uint64_t line_number = 0;
  std::size_t first_frame = 0;
  std::size_t frame_count = 0;
  bool cut_off = false;
  // Whether this is a sample of the idle task that was not serving an interrupt.
  bool is_idle = false;
  // Null unless its frames are those lines and no others. If their stack is known, the record has no frames.
  const ChainText* chain = nullptr;

  [[nodiscard]] bool has_known_stack() const { return chain != nullptr && chain->stack != StackId::root; }
};

// Line numbers count from the chunk's start.
struct Chunk {
  std::vector<ParsedRecord> records;
  std::vector<LineId> frames;
  std::vector<std::string_view> comments;
  std::uint64_t line_count = 0;
  std::uint64_t known_frames = 0;
  std::uint64_t unreadable_lines = 0;
  std::uint64_t first_unreadable_number = 0;
  std::string_view first_unreadable;
  bool cut_off = false;

  // The leaf comes first.
  [[nodiscard]] std::span<const LineId> frames_of(const ParsedRecord& record) const {
    return std::span(frames).subspan(record.first_frame, record.frame_count);
  }
};

class ChunkParser {
 public:
  explicit ChunkParser(Style style, bool keeps_source_lines = false, KnownStacks* known = nullptr)
      : layout_(style.layout),
        double_spaced_(style.double_spaced),
        keeps_source_lines_(keeps_source_lines),
        known_(known) {}

  // `broken_off` says that the stream failed after this text. The result lasts until the next call.
  const Chunk& parse(std::string_view text, bool broken_off = false);
  FrameLineTable& lines() { return lines_; }

 private:
  enum class State : std::uint8_t {
    between,    // no sample is open
    doubtful,   // after a line that is a header only if a frame follows
    open,       // after a header or a frame
    own_frame,  // after a header that ends in a frame, which a call chain would replace
  };

  void read_line(std::string_view line);
  bool read_frame(std::string_view line);
  void read_chain(const ChainText& chain, std::string_view& text);
  void read_frame_detail(std::string_view line);
  bool read_header(std::string_view line);
  void open_record(const Header& header, bool certain);
  void close_record();
  void count_unreadable(std::string_view line, std::uint64_t number);
  [[nodiscard]] bool is_whole(std::string_view last_line) const;
  void note_cut_line(std::string_view line);

  Layout layout_;
  bool double_spaced_;
  bool keeps_source_lines_;
  KnownStacks* known_;
  std::vector<std::uint32_t> line_ends_;
  std::vector<ChainText> chains_;
  FrameLineTable lines_;
  Chunk chunk_;
  State state_ = State::between;
  std::string_view doubtful_line_;
};

}  // namespace t2s::perf
