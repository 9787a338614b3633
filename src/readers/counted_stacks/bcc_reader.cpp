// The stacks of bcc's profile, offcputime and stackcount. The banner says what the number is, and -d puts two dashes
// between the kernel's frames and the process's:
//
//   Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.
//
//       vfs_read
//       --
//       read
//       -                app (1234)
//           12
//
// stackcount indents its frames by two, and writes the owner as "app [1234]" or not at all.
#include <optional>
#include <utility>

#include "stack_counter.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/counted_stacks_reader.hpp"

namespace t2s {
namespace counted_stacks {
namespace {

// Some versions print each name as Python shows bytes: b'read'.
std::string_view without_python_quotes(std::string_view text) {
  return text.size() > 2 && text.starts_with("b'") && text.ends_with('\'') ? text.substr(2, text.size() - 3) : text;
}

class BccReader {
 public:
  explicit BccReader(ReadContext& context) : context_(context), counter_(context) {}

  void read(Input& input) {
    counter_.read_lines(input, [this](std::string_view line) { return read_line(line); });
    counter_.finish();
    if (!counts_events_ && measure_.metric.unit == Unit::count)
      context_.diagnostics.warn("has no banner that says what its numbers count, so they have no unit");
    context_.source.about.recorder = "bcc";
    context_.advice_if_empty = "Let the tool end by itself or by Ctrl-C, since it prints its stacks only then";
  }

 private:
  bool read_line(std::string_view line) {
    std::string_view text = trim_front(line);
    if (text.empty()) return true;
    if (text.size() == line.size()) {
      counter_.abandon_entry();
      read_message(text);
    } else if (const auto number = parse_count(text)) {
      counter_.add_entry(std::exchange(owner_, {}), measure_, *number);
    } else if (text == "--") {
      counter_.end_stack();
    } else if (text.starts_with("waker: ") || text.starts_with("target: ")) {
      throw Error("has the stacks of wakers, as bcc's offwaketime and wakeuptime print them; run the tool with -f");
    } else if (remove_prefix(text, "- ")) {
      return read_owner(text, " (", ")");
    } else if (!read_owner(text, " [", "]")) {
      // The count of the entry above is missing.
      if (owner_.pid || owner_.tid) counter_.abandon_entry();
      owner_ = {};
      counter_.add_frame(without_python_quotes(text));
    }
    return true;
  }

  bool read_owner(std::string_view text, std::string_view opening, std::string_view closing) {
    if (!remove_suffix(text, closing)) return false;
    const std::size_t start = text.rfind(opening);
    const auto id = start == npos ? std::nullopt : parse_integer<std::int64_t>(text.substr(start + opening.size()));
    if (!id) return false;
    owner_.name = without_python_quotes(trim(text.substr(0, start)));
    // offcputime prints the id of the thread, and the others that of the process.
    (measure_.is_wait ? owner_.tid : owner_.pid) = id;
    return true;
  }

  void read_message(std::string_view text) {
    counts_events_ = counts_events_ || text.starts_with("Sampling every ") || contains(text, " functions for ");
    if (contains(text, " by kernel stack")) counter_.take_all_for_kernel();
    if (text.starts_with("Tracing off-CPU time (us)")) {
      measure_ = Measure::off_cpu(1000);
    } else if (text.starts_with("WARNING: ") && contains(text, "stack traces")) {
      if (!std::exchange(has_losses_, true))
        context_.diagnostics.damage(formatted("bcc lost stacks: \"{}\"", excerpt_of(text, 120)));
    } else if (remove_prefix(text, "Sampling at ")) {
      constexpr Nanos second = 1'000'000'000;
      const Nanos hertz = parse_integer<Nanos>(take_word(text)).value_or(0);
      if (hertz > 0 && hertz <= second && take_word(text) == "Hertz")
        measure_ = {.metric = cpu_time(), .each = (second + hertz / 2) / hertz, .counts_samples = true};
    }
  }

  ReadContext& context_;
  StackCounter counter_;
  Measure measure_;
  Owner owner_;
  bool counts_events_ = false;  // whether the banner says that the numbers count events
  bool has_losses_ = false;
};

}  // namespace
}  // namespace counted_stacks

bool looks_like_bcc(std::string_view head) {
  // An owner and its number, or the banner of a tool that may print no owner, and a frame with its number.
  static const FixedRegex entry(
      R"((?m)^    (- +.* \(\d+\)|\S.* \[\d+\]|(waker|target): .*)[ \r]*\n {4,8}\d+[ \r]*$)"
      R"(|^Tracing (\d+ functions for|off-CPU time \(us\)) (?s:.*)\n  +\S.*\n {4,8}\d+[ \r]*$)");
  return counted_stacks::has_entry(head, entry);
}

void read_bcc(Bundle& bundle, ReadContext& context) { counted_stacks::BccReader(context).read(bundle.content.input()); }

}  // namespace t2s
