// Folded stacks: `root;child;leaf 123` on each line. There is no time, thread or unit, and repeated stacks add up.
#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "folded_line.hpp"
#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/folded_reader.hpp"
#include "trace2speedscope/readers/folded_survey.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {
namespace folded {
namespace {

// flamegraph.pl colours by the letters. async-profiler adds digits for Java's interpreter and its first compiler.
constexpr std::array<std::pair<std::string_view, FrameKind>, 5> kind_suffixes{{{"_[k]", FrameKind::kernel},
                                                                               {"_[j]", FrameKind::jit},
                                                                               {"_[0]", FrameKind::jit},
                                                                               {"_[1]", FrameKind::jit},
                                                                               {"_[i]", FrameKind::inlined}}};

// Words with no callers, such as "Load test 3". Our own markers and groups have blanks too.
bool may_be_title(std::string_view stack) {
  return contains(stack, " ") && stack.find_first_of(";([") == npos && !stack.starts_with("module ");
}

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
      check_stack_depth(callers_.size() + 1);
      const std::string_view name = take_until(text, ';');
      const std::uint32_t id = names_.intern(name);
      if (id == frames_.size()) frames_.push_back(frame_of(trim(name)));
      stack = source_.stacks.child(stack, frames_[id]);
      if (!text.empty()) callers_.push_back({previous_.size() - text.size(), stack});
    }
    return stack == StackId::root ? source_.stacks.child(stack, source_.frames.marker(Marker::no_stack)) : stack;
  }

 private:
  struct Caller {
    std::size_t end = 0;  // just past its semicolon
    StackId stack = StackId::root;
  };

  FrameId frame_of(std::string_view name) {
    if (name.empty()) return FrameId::invalid;
    std::optional<FrameKind> kind;
    for (const auto& [suffix, suffix_kind] : kind_suffixes) {
      if (name.size() > suffix.size() && remove_suffix(name, suffix)) kind = suffix_kind;
    }
    Frame frame = imported_frame(name, {});
    if (kind) {
      frame.kind = *kind;
      frame.marker = Marker::none;
    }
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
}  // namespace folded

bool looks_like_folded(std::string_view head) { return survey_folded(head).is_likely(); }

void read_folded(Bundle& bundle, ReadContext& context) {
  folded::FoldedStacks stacks(context.source);
  PairMap<folded::Count> counts;
  UnreadableLines unreadable;
  std::uint64_t readable_lines = 0;
  std::uint64_t vanished_weights = 0;
  std::optional<std::uint64_t> title_line;
  bool has_callers = false;
  LineReader lines(bundle.content.input());
  while (const auto next = lines.next()) {
    const std::string_view text = folded::without_byte_order_mark(*next);
    if (folded::is_comment(text)) continue;
    const std::optional<folded::Line> line = folded::parse_line(text);
    if (!line) {
      unreadable.add(lines.line_number(), text);
      continue;
    }
    if (++readable_lines == 1 && folded::may_be_title(line->stack)) title_line = lines.line_number();
    has_callers = has_callers || contains(line->stack, ";");
    if (line->count_vanished) ++vanished_weights;
    try {
      folded::Count& count = counts[{index_of(stacks.stack_of(line->stack)), 0}];
      count = {add_weights(count.whole, line->count.whole), count.millionths + line->count.millionths};
    } catch (const Error& error) {
      throw Error::at_line(lines.line_number(), error.message());
    }
  }
  if (bundle.format_guessed) unreadable.refuse_if_most(readable_lines, "folded");
  if (title_line && has_callers) {
    context.diagnostics.warn(
        formatted("line {} was read as a stack of one frame; if it is a title, remove it", *title_line));
  }
  unreadable.report(context.diagnostics);
  warn_of_vanished_weights(vanished_weights, context.diagnostics);
  context.source.sample_counts = SampleCounts::none;
  context.advice_if_empty = "Each line should be `root;child;leaf COUNT`";
  folded::add_samples(counts, context);
}

}  // namespace t2s
