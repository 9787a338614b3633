// What DTrace, bpftrace and bcc share. Each prints an entry of a table as its keys and a number. Some keys are stacks,
// with one frame on each line and the leaf first, and the others say whose the stack is.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "readers/printed_report.hpp"
#include "readers/printed_symbols.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s::counted_stacks {

struct Owner {
  std::string name;
  std::optional<std::int64_t> pid;
  std::optional<std::int64_t> tid;

  // The output does not say what a key is. Text is taken for a name, the first number for a pid and the second for a
  // tid.
  void add_key(std::string_view key);
};

// What the number of an entry counts.
struct Measure {
  Metric metric{"weight", Unit::count};
  Weight each = 1;  // the weight of one
  bool counts_samples = false;
  bool is_wait = false;

  static Measure off_cpu(Nanos each);
};

class StackCounter {
 public:
  explicit StackCounter(ReadContext& context);

  void add_frame(std::string_view line);
  // The frames that follow are of another key: the user's stack after the kernel's, or the reverse.
  void end_stack();
  [[nodiscard]] bool has_frames() const { return !lines_.empty(); }
  // For a table that is known to have only the kernel's stacks.
  void take_all_for_kernel() { all_are_kernel_ = true; }

  // A table is printed from its smallest number up, so a smaller one shows that another has begun. `last` is kept by
  // the caller, for each name that a table can have.
  void note_order(std::int64_t& last, std::int64_t number);

  // Both of these end the open entry.
  void add_entry(const Owner& owner, const Measure& measure, std::int64_t number);
  void drop_entry();

  // Gives `read_line` each line, as read_report() does.
  template <class ReadLine>
  void read_lines(Input& input, ReadLine read_line) {
    unreadable_ = read_report(input, [&](std::string_view line, std::uint64_t number) {
      line_number_ = number;
      return read_line(line);
    });
  }
  // Drops an entry that has frames but never got its number, and counts that as damage.
  void abandon_entry();
  void finish();

 private:
  // A distinct line of a frame. Only its neighbours may show whether it is the kernel's.
  struct Line {
    bool is_kernel = false;
    FrameId as_user = FrameId::invalid;
    FrameId as_kernel = FrameId::invalid;
  };

  std::size_t put_kernel_first();
  FrameId frame_of(std::uint32_t line, bool in_kernel);
  ThreadId thread_of(const Owner& owner);

  ReadContext& context_;
  PrintedSymbols symbols_;
  TextTable texts_;
  std::vector<Line> known_lines_;     // by text
  std::vector<std::uint32_t> lines_;  // of the open entry
  std::size_t first_stack_size_ = 0;  // zero until it has ended
  bool all_are_kernel_ = false;
  std::map<std::tuple<std::optional<std::int64_t>, std::string>, ProcessId> processes_;
  std::map<std::tuple<ProcessId, std::optional<std::int64_t>, std::string>, ThreadId> threads_;

  std::uint64_t line_number_ = 0;
  std::uint64_t first_line_of_entry_ = 0;
  UnreadableLines unreadable_;
  Tally abandoned_;
  Tally further_tables_;
};

// Whether `entry` occurs in a text that is neither folded stacks nor perf's, where a program may have printed it.
bool has_entry(std::string_view head, const FixedRegex& entry);

// A number of digits alone, as an entry ends in.
std::optional<std::int64_t> parse_count(std::string_view text);

}  // namespace t2s::counted_stacks
