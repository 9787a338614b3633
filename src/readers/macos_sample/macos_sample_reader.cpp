// The report of macOS's `sample`, which Activity Monitor's "Sample Process" saves too. It samples every thread, running
// or not, and prints a tree in which each count includes those below it:
//
//   Analysis of sampling app (pid 5) every 1 millisecond
//   Call graph:
//       8 Thread_77   DispatchQueue_1: com.apple.main-thread  (serial)
//       + 8 main  (in app) + 41  [0x10384b549]  main.c:12
//       +   6 ???  (in app)  load address 0x103746000 + 0x1f0  [0x1037461f0]
//
// The paths of the modules come last, so the tree is kept as text until the end.
#include "trace2speedscope/readers/macos_sample_reader.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "readers/printed_report.hpp"
#include "readers/printed_symbols.hpp"
#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s {
namespace macos_sample {
namespace {

constexpr std::string_view module_opening = " (in ";

// "1 millisecond", "10 milliseconds"
std::optional<Nanos> interval_in(std::string_view text) {
  const std::string_view number = take_word(text);
  const std::string_view unit = take_word(text);
  std::optional<Nanos> interval;
  if (unit.starts_with("millisecond")) interval = parse_decimal(number, 6);
  if (unit.starts_with("microsecond")) interval = parse_decimal(number, 3);
  // Up to about two seconds, no count can make the product overflow.
  return interval <= INT64_MAX / UINT32_MAX ? interval : std::nullopt;
}

// "Thread_77: name", or "Thread_77   DispatchQueue_1: name  (serial)"
std::string_view thread_name_in(std::string_view line) {
  const std::size_t colon = line.find(": ");
  const std::string_view name = colon == npos ? std::string_view() : trim(line.substr(colon + 2));
  return name.substr(0, name.find("  "));
}

class ReportReader {
 public:
  explicit ReportReader(ReadContext& context) : context_(context), source_(context.source), threads_(source_) {}

  void read(Input& input) {
    bool ends_inside_graph = false;
    std::uint64_t last_line = 0;
    const UnreadableLines unreadable = read_report(input, [&](std::string_view line, std::uint64_t number) {
      const bool is_readable = line.empty() || read_line(line, number);
      ends_inside_graph = in_graph_ && !line.empty();
      last_line = number;
      return is_readable;
    });
    add_samples();
    Diagnostics& diagnostics = context_.diagnostics;
    if (ends_inside_graph) {
      diagnostics.damage(
          formatted("line {}: ends inside the call graph; the callees that are missing count as their "
                    "callers' own time",
                    last_line));
    }
    if (excesses_.count > 0) {
      diagnostics.damage(formatted("{} more samples than the caller has left; the first is {}",
                                   format_count(excesses_.count, "line") + (excesses_.count == 1 ? " has" : " have"),
                                   excesses_.first));
    }
    unreadable.report(diagnostics);
    source_.about.recorder = "sample";
    context_.advice_if_empty = "Run `sample PID 10 -file FILE` while the process lives";
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  struct Node {
    std::uint32_t parent = none;  // a thread has none
    std::uint32_t text = 0;
    std::uint32_t own_samples = 0;
    ThreadId thread{};
    Nanos interval = 0;  // zero if the report has lost its first line
  };
  struct Caller {
    std::size_t indent = 0;
    std::uint32_t node = 0;
  };

  bool read_line(std::string_view line, std::uint64_t number) {
    std::string_view text = trim_front(line);
    if (text == "Call graph:") {
      in_graph_ = true;
      callers_.clear();
    } else if (remove_prefix(text, "Analysis of sampling ")) {
      in_graph_ = false;
      read_title(text);
    } else if (text.starts_with("Total number in stack") || text.starts_with("Sort by top") ||
               text == "Binary Images:") {
      in_graph_ = false;
    } else if (in_graph_) {
      return read_node(line, number);
    } else if (remove_prefix(text, "Date/Time:")) {
      static const FixedRegex date(R"(^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)");
      source_.about.date = replace_all(date.find(trim(text)).value_or(""), " ", "T");
    } else if (text.starts_with("0x") && contains(text, "> /")) {
      // "0x1000 - 0x1fff +app (1.0) <UUID> /path/app"
      const std::string_view path = text.substr(text.find("> /") + 2);
      module_paths_.emplace(base_name(path), path);
    }
    return true;
  }

  // "app (pid 5) every 1 millisecond"
  void read_title(std::string_view text) {
    constexpr std::string_view pid_opening = " (pid ";
    const std::size_t end_of_name = text.rfind(pid_opening);
    if (end_of_name == npos) return;
    std::string_view rest = text.substr(end_of_name + pid_opening.size());
    pid_ = parse_integer<std::int64_t>(take_until(rest, ')'));
    threads_.set_name_if_unknown(threads_.process(pid_), text.substr(0, end_of_name));
    interval_ = take_word(rest) == "every" ? interval_in(rest).value_or(0) : 0;
  }

  bool read_node(std::string_view line, std::uint64_t number) {
    const std::size_t indent = std::min(line.find_first_not_of(" +!:|"), line.size());
    std::string_view text = line.substr(indent);
    const auto count = parse_integer<std::uint32_t>(take_word(text));
    text = trim(text);
    if (!count || text.empty()) return false;
    while (!callers_.empty() && callers_.back().indent >= indent) callers_.pop_back();
    Node node{.own_samples = *count, .interval = interval_};
    if (callers_.empty()) {
      if (!remove_prefix(text, "Thread_")) return false;
      // A dispatch queue that moved between threads is "Thread_<multiple>".
      const auto tid = parse_integer<std::int64_t>(text.substr(0, text.find_first_of(" :")));
      node.thread = tid ? threads_.thread(pid_, tid) : threads_.start_thread(pid_, tid);
      if (threads_[node.thread].name.empty()) threads_[node.thread].name = thread_name_in(text);
    } else {
      Node& caller = nodes_[callers_.back().node];
      if (*count > caller.own_samples) excesses_.add(formatted("line {}", number));
      caller.own_samples -= std::min(*count, caller.own_samples);
      node.parent = callers_.back().node;
      node.text = texts_.intern(text);
      node.thread = caller.thread;
    }
    check_stack_depth(callers_.size());
    callers_.push_back({indent, static_cast<std::uint32_t>(nodes_.size())});
    nodes_.push_back(node);
    return true;
  }

  [[nodiscard]] Frame frame_in(std::string_view text) const {
    Frame frame{.kind = FrameKind::native};
    const std::size_t addresses = text.rfind(" [0x");
    const std::string_view symbol = text.substr(0, addresses);
    const std::size_t module = symbol.rfind(module_opening);
    frame.name = trim(symbol.substr(0, module));
    if (module != npos) {
      const std::string_view rest = symbol.substr(module + module_opening.size());
      if (!rest.starts_with("<unknown")) frame.module = rest.substr(0, rest.rfind(')'));
    }
    if (const auto path = module_paths_.find(frame.module); path != module_paths_.end())
      frame.module_path = path->second;
    if (is_apple_system_path(frame.module_path)) frame.kind = FrameKind::system;
    if (addresses != npos && context_.options.needs.lines) {
      std::string_view position = text.substr(addresses);
      take_until(position, ']');
      const std::size_t colon = position.rfind(':');
      frame.line = colon == npos ? 0 : parse_integer<std::uint32_t>(position.substr(colon + 1)).value_or(0);
      if (frame.line > 0) frame.line_file = trim(position.substr(0, colon));
    }
    return frame;
  }

  void add_samples() {
    PrintedSymbols symbols(source_.frames);
    std::vector<FrameId> frames(texts_.size());
    for (std::size_t id = 0; id < frames.size(); ++id) frames[id] = symbols.intern(frame_in(texts_[id]));
    const MetricId wall = source_.metric_id(wall_time());
    const MetricId samples = source_.metric_id(sample_count());
    const bool has_intervals = std::all_of(nodes_.begin(), nodes_.end(), [](const Node& n) { return n.interval > 0; });
    if (!has_intervals) context_.diagnostics.warn("does not give the time between samples, so weights are counts");
    std::vector<StackId> stacks(nodes_.size(), StackId::root);
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      if (node.parent != none) stacks[id] = source_.stacks.child(stacks[node.parent], frames[node.text]);
      if (node.own_samples == 0) continue;
      const StackId stack =
          node.parent != none ? stacks[id] : source_.stacks.child(stacks[id], source_.frames.marker(Marker::no_stack));
      context_.tracks.add({.thread = node.thread,
                           .metric = has_intervals ? wall : samples,
                           .time = std::nullopt,
                           .weight = node.own_samples * (has_intervals ? node.interval : 1),
                           .stack = stack,
                           .count = node.own_samples});
    }
  }

  ReadContext& context_;
  StackSource& source_;
  ThreadTracker threads_;
  ThreadTracker::SystemId pid_;
  Nanos interval_ = 0;
  bool in_graph_ = false;
  std::vector<Node> nodes_;
  std::vector<Caller> callers_;
  TextTable texts_;
  std::map<std::string, std::string, std::less<>> module_paths_;
  Tally excesses_;
};

}  // namespace
}  // namespace macos_sample

bool looks_like_macos_sample(std::string_view head) {
  if (!contains(head, "graph:")) return false;
  static const FixedRegex graph(R"((?m)^ *Call graph:\s*\n *(\d+ Thread_|Total number in stack))");
  return graph.occurs_in(with_plain_spaces(head));
}

void read_macos_sample(Bundle& bundle, ReadContext& context) {
  macos_sample::ReportReader(context).read(bundle.content.input());
}

}  // namespace t2s
