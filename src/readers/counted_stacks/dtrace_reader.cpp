// An aggregation of DTrace, such as @[execname, stack(), ustack()] = count(). Frames are indented further than other
// keys, an empty line may part two stacks, and the number comes last:
//
//     app
//                 genunix`read+0x2a
//
//                 libc.so.1`__read+0x15
//                 app`main+0x9
//                  12
#include <optional>
#include <string>
#include <utility>

#include "stack_counter.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/counted_stacks_reader.hpp"

namespace t2s {
namespace counted_stacks {
namespace {

class DtraceReader {
 public:
  explicit DtraceReader(ReadContext& context) : context_(context), counter_(context) {}

  void read(Input& input) {
    counter_.read_lines(input, [this](std::string_view line) { return read_line(line); });
    read_line({});
    counter_.finish();
    if (other_rows_ > 0) {
      context_.diagnostics.warn(formatted("passed over {} that had no stack", format_count(other_rows_, "line")));
    }
    context_.source.about.recorder = "DTrace";
    context_.advice_if_empty = "Count stacks, as in `dtrace -n 'profile-997 { @[ustack()] = count(); }'`";
  }

 private:
  // DTrace indents a frame by 14 and a text key by 2, and aligns a number to the right in 17 columns, or in 9 if it is
  // a key of 32 bits.
  static constexpr std::size_t least_frame_indent = 8;
  static constexpr std::size_t count_columns = 17;

  bool read_line(std::string_view line) {
    const std::string_view text = trim_front(line);
    settle_lone_number(text.empty());
    if (text.empty()) {
      counter_.end_stack();
    } else if (const auto number = parse_count(text)) {
      read_number(*number, line.size());
    } else if (text.starts_with("dtrace: ")) {
      read_message(text);
    } else if (is_frame(line, text)) {
      counter_.add_frame(text);
    } else if (text.size() < line.size() && !is_probe(text) && !is_histogram(text) && !is_negative(text)) {
      read_keys(text, line.size());
    } else {
      // A heading, or what the script or the program printed. A stack above it will get no number.
      counter_.abandon_entry();
      owner_ = {};
    }
    return true;
  }

  static bool is_histogram(std::string_view text) {
    return contains(text, " |@") || contains(text, " |  ") || contains(text, "- Distribution -");
  }
  static bool is_negative(std::string_view text) { return text.starts_with('-') && parse_count(text.substr(1)); }

  static bool is_frame(std::string_view line, std::string_view text) {
    if (contains(text, "  ") || is_histogram(text) || is_negative(text)) return false;
    return line.size() - text.size() >= least_frame_indent || line.front() == '\t' || contains(text, "`");
  }

  // "0  64091     :tick-60s"
  static bool is_probe(std::string_view text) {
    return parse_integer<int>(take_word(text)) && parse_integer<int>(take_word(text)) && contains(text, ":");
  }

  // "dtrace: 12 aggregation drops on CPU 3", where standard error went to the same file.
  void read_message(std::string_view text) {
    if (contains(text, " drop") && !std::exchange(has_drops_, true))
      context_.diagnostics.damage(formatted("DTrace lost samples: \"{}\"", excerpt_of(text)));
  }

  void read_number(std::int64_t number, std::size_t columns) {
    if (counter_.has_frames() || (has_keys() && columns >= count_columns)) {
      add_entry(number);
    } else if (columns < count_columns) {
      owner_.add_key(std::to_string(number));
    } else {
      lone_number_ = number;
    }
  }

  // A number with nothing above it counts an empty stack if the entry ends there, and is a key if it goes on.
  void settle_lone_number(bool entry_ends) {
    if (!lone_number_) return;
    const std::int64_t number = *std::exchange(lone_number_, std::nullopt);
    if (entry_ends) {
      add_entry(number);
    } else {
      owner_.add_key(std::to_string(number));
    }
  }

  // Keys that follow the stacks share the line of the number. Without stacks, that is a row of another aggregation.
  void read_keys(std::string_view text, std::size_t columns) {
    const std::size_t last_blank = text.find_last_of(" \t");
    const auto number = last_blank == npos ? std::nullopt : parse_count(text.substr(last_blank + 1));
    const bool ends_entry = number && counter_.has_frames();
    // A text key takes 52 columns, so the length of a line tells a count from a pid and a tid.
    constexpr std::size_t columns_of_name_and_count = 52 + count_columns;
    constexpr std::size_t columns_of_name_and_two_ids = 52 + 9 + 9;
    if (number && !ends_entry && columns >= columns_of_name_and_count && columns != columns_of_name_and_two_ids) {
      ++other_rows_;
      owner_ = {};
      return;
    }
    if (has_keys() && !counter_.has_frames()) {
      ++other_rows_;
      owner_ = {};
    }
    if (ends_entry) text = text.substr(0, last_blank);
    while (!text.empty()) owner_.add_key(take_word(text));
    if (ends_entry) add_entry(*number);
  }

  [[nodiscard]] bool has_keys() const { return !owner_.name.empty() || owner_.pid; }

  void add_entry(std::int64_t number) {
    counter_.note_order(last_number_, number);
    counter_.add_entry(std::exchange(owner_, {}), measure_, number);
  }

  ReadContext& context_;
  StackCounter counter_;
  Measure measure_;
  Owner owner_;
  std::optional<std::int64_t> lone_number_;
  std::int64_t last_number_ = 0;
  std::uint64_t other_rows_ = 0;
  bool has_drops_ = false;
};

}  // namespace
}  // namespace counted_stacks

bool looks_like_dtrace(std::string_view head) {
  // A frame with its module, or an address at DTrace's indent, then any other frames, and then the number.
  static const FixedRegex entry(
      R"((?m)^([ \t]+[^\s`]+`\S.*| {14}0x[0-9a-f]+\s*)\n([ \t]{8}.*\n)*(  \S.* )?[ \t]*\d+[ \t\r]*$)");
  return counted_stacks::has_entry(head, entry);
}

void read_dtrace(Bundle& bundle, ReadContext& context) {
  counted_stacks::DtraceReader(context).read(bundle.content.input());
}

}  // namespace t2s
