// `xctrace export` writes a table as a <schema> and then a <row> for each sample:
//
//   <row><sample-time id="1">57246708</sample-time><thread ref="2"/><core ref="7"/><weight ref="9"/>
//     <backtrace id="10"><frame id="11" name="work"><binary ref="12"/></frame><frame ref="13"/></backtrace></row>
//
// A value is spelled out once, with an id, and is a ref from then on. A <sentinel/> stands for a missing one. Times are
// in nanoseconds, and a backtrace starts with its leaf.
#include "trace2speedscope/readers/xctrace_reader.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "readers/printed_symbols.hpp"
#include "readers/stack_depth.hpp"
#include "readers/xml/xml_parser.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s {
namespace xctrace {
namespace {

constexpr std::string_view how_to_export =
    "Record with the Time Profiler, and run `xctrace export --input FILE.trace --xpath "
    "'/trace-toc/run[1]/data/table[@schema=\"time-profile\"]'`";

// The value of each element is kept as one number. The tags up to `pid` hold it as their text, and the comments say
// what it is for the others.
enum class Tag : std::uint8_t {
  time,
  weight,
  cycles,
  core,
  tid,
  pid,
  state,      // a Marker
  path,       // an index of texts
  source,     // its line
  binary,     // an index of binaries
  frame,      // a FrameId
  backtrace,  // a StackId
  thread,     // a ThreadId
  process,    // a ProcessId
  row,
  other,
};

Tag tag_named(std::string_view name) {
  static constexpr auto tags = std::to_array<std::pair<std::string_view, Tag>>({
      {"frame", Tag::frame},
      {"row", Tag::row},
      {"sample-time", Tag::time},
      {"thread", Tag::thread},
      {"process", Tag::process},
      {"core", Tag::core},
      {"thread-state", Tag::state},
      {"weight", Tag::weight},
      {"cycle-weight", Tag::cycles},
      {"backtrace", Tag::backtrace},
      // Since Xcode 26. It holds either a backtrace or frames.
      {"tagged-backtrace", Tag::backtrace},
      {"binary", Tag::binary},
      {"source", Tag::source},
      {"path", Tag::path},
      {"tid", Tag::tid},
      {"pid", Tag::pid},
  });
  for (const auto& [known, tag] : tags) {
    if (name == known) return tag;
  }
  return Tag::other;
}

// Threads that do not run are sampled only under "Record Waiting Threads".
Marker wait_in_state(std::string_view state) {
  if (state == "Runnable" || state == "Preempted") return Marker::preempted;
  return state == "Blocked" || state == "Throttled" ? Marker::waiting : Marker::none;
}

// "Main Thread  0x8480c1 (app, pid: 49374)". A thread without a name has that of its first function.
std::string_view thread_name_in(std::string_view label) {
  label = label.substr(0, label.rfind(", pid: "));
  return label.starts_with("0x") ? std::string_view() : trim(label.substr(0, label.rfind(" 0x")));
}

class TableReader : public xml::Handler {
 public:
  explicit TableReader(ReadContext& context)
      : context_(context), source_(context.source), threads_(source_), symbols_(source_.frames) {}

  bool start(std::string_view name, const xml::Attributes& attributes) override {
    Element& element = open_.emplace_back();
    element.tag = tag_named(name);
    if (element.tag == Tag::other) {
      start_other(name, attributes);
      return false;
    }
    if (const auto ref = attributes.find("ref")) {
      const Shared& shared = shared_[fingerprint_of(*ref)];
      if (shared.tag != element.tag)
        throw Error(formatted("<{} ref=\"{}\"> refers to no {} before it", name, excerpt_of(*ref), name));
      element.value = shared.value;
      return false;
    }
    if (const auto id = attributes.find("id")) element.id = fingerprint_of(*id);
    read_attributes(element, attributes);
    return element.tag <= Tag::path;
  }

  void end(std::string_view name, std::string_view text) override {
    Element& element = open_.back();
    if (element.tag == Tag::row) {
      add_row(element);
    } else if (element.tag != Tag::other) {
      const std::int64_t value = element.value ? *element.value : value_of(element, name, trim(text));
      if (element.id) shared_[*element.id] = {element.tag, value};
      if (open_.size() > 1) give_to_parent(element, value, open_[open_.size() - 2]);
    }
    open_.pop_back();
  }

  void finish(const std::optional<std::string>& damage) {
    if (samples_ == 0 && damage) throw Error(*damage);
    const std::string others = list_some({other_tables_.begin(), other_tables_.end()}, 4);
    if (samples_ == 0 && !others.empty())
      throw Error(formatted("is xctrace's export of a table that we do not read ({}). {}", others, how_to_export));
    if (damage) context_.diagnostics.damage(*damage);
    if (!others.empty()) context_.diagnostics.warn(formatted("passed over the export's other tables: {}", others));
    if (rows_without_weight_ > 0)
      context_.diagnostics.damage(formatted("skipped {} without a weight", format_count(rows_without_weight_, "row")));
    if (has_waits_) context_.tracks.copy_runs(cpu_, wall_);
    source_.about.recorder = "Instruments";
    context_.advice_if_empty = how_to_export;
  }

 private:
  struct Element {
    Tag tag = Tag::other;
    std::optional<PairKey> id;
    std::optional<std::int64_t> value;  // if the start tag gives it
    std::string_view label;
    std::array<std::optional<std::int64_t>, static_cast<std::size_t>(Tag::row)> children;

    [[nodiscard]] std::optional<std::int64_t> child(Tag of) const { return children[static_cast<std::size_t>(of)]; }
    template <class Id>
    [[nodiscard]] std::optional<Id> child_as(Tag of) const {
      const std::optional<std::int64_t> number = child(of);
      return number ? std::optional(static_cast<Id>(*number)) : std::nullopt;
    }
  };
  struct Shared {
    Tag tag = Tag::other;
    std::int64_t value = 0;
  };
  struct Binary {
    std::string_view name;
    std::string_view path;
  };

  std::string_view kept(std::optional<std::string_view> text) { return texts_[texts_.intern(text.value_or(""))]; }

  void start_other(std::string_view name, const xml::Attributes& attributes) {
    if (name == "trace-toc")
      throw Error(formatted("is xctrace's table of contents, with no samples. {}", how_to_export));
    if (name == "text-addresses" && is_profile_)
      throw Error("has addresses in place of frames, as xctrace wrote before Xcode 14.3; export with a later one");
    if (name != "schema") return;
    const std::string_view table = attributes.find("name").value_or("");
    is_profile_ = table == "time-profile" || table == "cpu-profile";
    if (!is_profile_) other_tables_.insert(excerpt_of(table));
  }

  void read_attributes(Element& element, const xml::Attributes& attributes) {
    if (element.tag == Tag::frame) element.label = kept(attributes.find("name"));
    if (element.tag == Tag::thread || element.tag == Tag::process) element.label = kept(attributes.find("fmt"));
    if (element.tag == Tag::source)
      element.value = parse_integer<std::uint32_t>(attributes.find("line").value_or("")).value_or(0);
    if (element.tag == Tag::binary) {
      element.value = static_cast<std::int64_t>(binaries_.size());
      binaries_.push_back({kept(attributes.find("name")), kept(attributes.find("path"))});
    }
    if (element.tag == Tag::backtrace) frames_.clear();
  }

  std::int64_t value_of(const Element& element, std::string_view name, std::string_view text) {
    switch (element.tag) {
      case Tag::state: return static_cast<std::int64_t>(wait_in_state(text));
      case Tag::path: return texts_.intern(text);
      case Tag::frame: return index_of(frame_of(element));
      case Tag::backtrace: return index_of(stack_of(element));
      case Tag::thread: return index_of(thread_of(element));
      case Tag::process: return index_of(process_of(element));
      default: break;
    }
    const std::optional<std::int64_t> number = parse_integer<std::int64_t>(text);
    if (number && *number < limits::magnitude && (*number >= 0 || element.tag == Tag::pid)) return *number;
    // Other tables have rules of their own for their numbers.
    if (!is_profile_) return 0;
    throw Error(formatted("<{}> holds \"{}\", which is no number that it can have", name, excerpt_of(text)));
  }

  void give_to_parent(const Element& element, std::int64_t value, Element& parent) {
    parent.children[static_cast<std::size_t>(element.tag)] = value;
    if (element.tag == Tag::source) parent.children[static_cast<std::size_t>(Tag::path)] = element.child(Tag::path);
    if (element.tag == Tag::frame && parent.tag == Tag::backtrace) {
      frames_.push_back(static_cast<FrameId>(value));
      check_stack_depth(frames_.size());
    }
  }

  FrameId frame_of(const Element& element) {
    Frame frame{.name = element.label, .kind = FrameKind::native};
    if (const auto index = element.child_as<std::size_t>(Tag::binary)) {
      frame.module = binaries_[*index].name;
      frame.module_path = binaries_[*index].path;
      if (is_apple_system_path(frame.module_path)) frame.kind = FrameKind::system;
      if (frame.module == "kernel" || frame.module.starts_with("kernel.release")) frame.kind = FrameKind::kernel;
    }
    if (const auto path = element.child_as<std::size_t>(Tag::path); path && context_.options.needs.lines) {
      frame.line_file = texts_[*path];
      frame.line = element.child_as<std::uint32_t>(Tag::source).value_or(0);
    }
    return symbols_.intern(frame);
  }

  StackId stack_of(const Element& element) {
    if (const auto inner = element.child_as<StackId>(Tag::backtrace)) return *inner;
    std::reverse(frames_.begin(), frames_.end());
    const StackId stack = source_.stacks.extend(StackId::root, frames_);
    frames_.clear();
    return stack;
  }

  // Its label is "app (49374)".
  ProcessId process_of(const Element& element) {
    const ProcessId process = threads_.process(element.child(Tag::pid));
    threads_.set_name_if_unknown(process, element.label.substr(0, element.label.rfind(" (")));
    return process;
  }

  ThreadId thread_of(const Element& element) {
    const auto process = element.child_as<ProcessId>(Tag::process);
    const ThreadId thread = threads_.thread(process ? threads_[*process].pid : std::nullopt, element.child(Tag::tid));
    // A row that has no <thread> is passed here itself, and has no label.
    if (element.tag == Tag::thread) threads_[thread].name = thread_name_in(element.label);
    return thread;
  }

  void add_row(const Element& row) {
    if (!is_profile_) return;
    const std::optional<Weight> time = row.child(Tag::weight);
    const std::optional<Weight> weight = time ? time : row.child(Tag::cycles);
    if (!weight) {
      ++rows_without_weight_;
      return;
    }
    const std::optional<ThreadId> thread = row.child_as<ThreadId>(Tag::thread);
    Sample sample{thread ? *thread : thread_of(row),
                  time ? cpu_ : cycles_,
                  row.child(Tag::time),
                  *weight,
                  row.child_as<StackId>(Tag::backtrace).value_or(StackId::root),
                  row.child_as<std::uint32_t>(Tag::core)};
    if (sample.stack == StackId::root)
      sample.stack = source_.stacks.child(StackId::root, source_.frames.marker(Marker::no_stack));
    if (const Marker wait = row.child_as<Marker>(Tag::state).value_or(Marker::none); time && wait != Marker::none) {
      sample.metric = wall_;
      sample.stack = source_.stacks.child(sample.stack, source_.frames.marker(wait));
      has_waits_ = true;
    }
    context_.tracks.add(sample);
    ++samples_;
  }

  ReadContext& context_;
  StackSource& source_;
  ThreadTracker threads_;
  PrintedSymbols symbols_;
  MetricId cpu_ = source_.metric_id(cpu_time());
  MetricId wall_ = source_.metric_id(wall_time());
  MetricId cycles_ = source_.metric_id({"cycles", Unit::count});

  std::vector<Element> open_;
  PairMap<Shared> shared_;  // by the fingerprint of the id
  TextTable texts_;
  std::vector<Binary> binaries_;
  std::vector<FrameId> frames_;  // of the open backtrace

  // Other tables are still parsed, since a later one may refer to their values.
  bool is_profile_ = true;
  std::set<std::string> other_tables_;
  bool has_waits_ = false;
  std::uint64_t samples_ = 0;
  std::uint64_t rows_without_weight_ = 0;
};

}  // namespace
}  // namespace xctrace

bool looks_like_xctrace(std::string_view head) {
  const std::string_view root = xml::root_name(head);
  return root == "trace-query-result" || root == "trace-toc";
}

void read_xctrace(Bundle& bundle, ReadContext& context) {
  xctrace::TableReader reader(context);
  reader.finish(xml::parse(bundle.content.input(), reader));
}

}  // namespace t2s
