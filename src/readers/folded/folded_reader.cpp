// Folded stacks: `root;child;leaf 123` on each line. There is no time, thread or unit, and repeated stacks add up.
#include <algorithm>

#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {
namespace {

// Whole units and millionths are summed apart, since a count of cycles has no room for six more digits.
struct Count {
  Weight whole = 0;
  Weight millionths = 0;
};

struct FoldedLine {
  std::string_view stack;
  Count count;
};

bool is_comment(std::string_view line) {
  return line.empty() || line == "#" || (line.starts_with("# ") && !contains(line, ";"));
}

// A pasted command can end in a number too.
bool has_prompt(std::string_view text) {
  return contains(text, "$ ") || contains(text, "# ") || (contains(text, "> ") && contains(text, ":\\"));
}

std::optional<FoldedLine> parse_line(std::string_view line) {
  const std::size_t blank = line.find_last_of(" \t");
  const std::string_view number = line.substr(blank + 1);
  const std::string_view stack = blank == npos ? "" : trim(line.substr(0, blank));
  if (!contains(stack, ";") && has_prompt(stack)) return std::nullopt;
  if (const auto millionths = parse_decimal(number, most_decimals)) {
    const Weight one = power_of_ten(most_decimals);
    return blank == npos ? std::nullopt : std::optional(FoldedLine{stack, {*millionths / one, *millionths % one}});
  }
  const auto whole = parse_decimal(number, 0);
  return whole && blank != npos ? std::optional(FoldedLine{stack, {*whole, 0}}) : std::nullopt;
}

bool is_zero(std::string_view number) {
  return number.substr(0, number.find_first_of("eE")).find_first_of("123456789") == npos;
}

// Words with no callers, such as "Load test 3". Our own markers have blanks too.
bool may_be_title(std::string_view stack) { return contains(stack, " ") && stack.find_first_of(";([") == npos; }

class FoldedStacks {
 public:
  explicit FoldedStacks(StackSource& source) : source_(source) {}

  // Lines are mostly sorted, so each starts with the callers that it shares with the line before.
  StackId stack_of(std::string_view text) {
    while (!callers_.empty() &&
           text.substr(0, callers_.back().end) != std::string_view(previous_).substr(0, callers_.back().end))
      callers_.resize(callers_.size() * 3 / 4);
    previous_ = text;
    StackId stack = callers_.empty() ? StackId::root : callers_.back().stack;
    for (text.remove_prefix(callers_.empty() ? 0 : callers_.back().end); !text.empty();) {
      if (callers_.size() >= limits::stack_depth)
        throw Error(formatted("a stack is deeper than the limit of {} frames", limits::stack_depth));
      const std::string_view name = take_until(text, ';');
      const std::uint32_t id = names_.intern(name);
      if (id == frames_.size()) frames_.push_back(frame_of(name));
      stack = source_.stacks.child(stack, frames_[id]);
      if (!text.empty()) callers_.push_back({previous_.size() - text.size(), stack});
    }
    return stack == StackId::root ? source_.stacks.child(stack, source_.frames.marker(markers::no_stack)) : stack;
  }

 private:
  struct Caller {
    std::size_t end = 0;  // just past its semicolon
    StackId stack = StackId::root;
  };

  // The endings are the ones that flamegraph.pl colours by.
  FrameId frame_of(std::string_view name) {
    if (name.empty()) return FrameId::invalid;
    std::optional<FrameKind> kind;
    if (name.size() > 4 && remove_suffix(name, "_[k]")) kind = FrameKind::kernel;
    if (name.size() > 4 && remove_suffix(name, "_[j]")) kind = FrameKind::jit;
    if (name.size() > 4 && remove_suffix(name, "_[i]")) kind = FrameKind::inlined;
    Frame frame = imported_frame(name, {});
    frame.kind = kind.value_or(frame.kind);
    return source_.frames.intern(frame);
  }

  StackSource& source_;
  TextTable names_;
  std::vector<FrameId> frames_;
  std::string previous_;
  std::vector<Caller> callers_;  // of the previous line
};

void add_samples(const PairMap<Count>& counts, ReadContext& context) {
  int decimals = 0;
  for (const Count& count : counts.values()) decimals = std::max(decimals, decimals_needed(count.millionths));
  const MetricId metric = context.source.metric_id({"weight", Unit::count, decimals});
  const ThreadId thread = context.source.add_thread({context.source.add_process({}), std::nullopt, {}});
  const Weight scale = power_of_ten(decimals);
  for (std::size_t id = 0; id < counts.values().size(); ++id) {
    const Count& count = counts.values()[id];
    const Weight whole = std::min(count.whole, limits::magnitude / scale + 1) * scale;
    const Weight weight = add_weights(count.millionths / power_of_ten(most_decimals - decimals), whole);
    context.tracks.add({thread, metric, std::nullopt, weight, id_at<StackId>(counts.key_at(id).first)});
  }
}

}  // namespace

bool looks_like_folded(std::string_view head) {
  if (head.find('\0') != npos) return false;
  std::size_t stacks = 0;
  std::size_t others = 0;
  bool has_callers = false;
  while (!head.empty()) {
    const bool whole_line = contains(head, "\n");
    const std::string_view line = trim_back(take_until(head, '\n'));
    if (is_comment(line)) continue;
    // One deep stack can be longer than all that we see.
    const bool is_stack =
        parse_line(line) || (!whole_line && std::count(line.begin(), line.end(), ';') > 1 && line.size() > 50'000);
    // Prose can end in a number too.
    const bool is_prose = !contains(line, ";") && std::count(line.begin(), line.end(), ' ') > 1 &&
                          (contains(line, ": ") || !contains(line, "("));
    ++(is_stack && !is_prose ? stacks : others);
    has_callers = has_callers || (is_stack && contains(line, ";"));
  }
  return stacks > 0 && (has_callers ? 2 * stacks >= others : stacks > others);
}

void read_folded(Bundle& bundle, ReadContext& context) {
  FoldedStacks stacks(context.source);
  PairMap<Count> counts;
  UnreadableLines unreadable;
  std::uint64_t vanished_weights = 0;
  LineReader lines(bundle.content.input());
  while (const auto text = lines.next()) {
    if (is_comment(*text)) continue;
    const std::optional<FoldedLine> line = parse_line(*text);
    if (!line) {
      unreadable.add(lines.line_number(), *text);
      continue;
    }
    if (counts.values().empty() && may_be_title(line->stack)) {
      context.diagnostics.warn(
          formatted("line {} was read as a stack of one frame; if it is a title, remove it", lines.line_number()));
    }
    if (line->count.whole == 0 && line->count.millionths == 0 && !is_zero(text->substr(text->find_last_of(" \t"))))
      ++vanished_weights;
    try {
      Count& count = counts[{index_of(stacks.stack_of(line->stack)), 0}];
      count = {add_weights(count.whole, line->count.whole), count.millionths + line->count.millionths};
    } catch (const Error& error) {
      throw Error::at_line(lines.line_number(), error.message());
    }
  }
  unreadable.report(context.diagnostics);
  warn_of_vanished_weights(vanished_weights, context.diagnostics);
  context.source.sample_counts = SampleCounts::none;
  context.advice_if_empty = "Each line should be `root;child;leaf COUNT`";
  add_samples(counts, context);
}

}  // namespace t2s
