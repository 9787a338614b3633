// Gives a speedscope document its meaning. Our own files and dotnet-trace's also say what process, thread and metric a
// profile is of.
#include <algorithm>
#include <cmath>
#include <map>

#include "document.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {
namespace speedscope {
namespace {

struct Label {
  std::string name;
  std::optional<std::int64_t> id;
};

// "name (123)", where `placeholder` stands for no name.
Label parse_label(std::string_view text, std::string_view placeholder) {
  const std::size_t open = text.rfind(" (");
  const auto id = open != npos && text.ends_with(')')
                      ? parse_integer<std::int64_t>(text.substr(open + 2, text.size() - open - 3))
                      : std::nullopt;
  if (id) text = text.substr(0, open);
  return {std::string(id && text == placeholder ? "" : text), id};
}

struct Owner {
  Process process;
  Label thread;
  std::string metric;
};

// process (pid) · thread (tid) · 1.2 s wall · what was given up
Owner parse_own_name(std::string_view name) {
  constexpr std::string_view dot = " · ";
  std::string_view amount;
  for (int tries = 0; tries < 2 && (amount.empty() || !is_digit(amount.front())); ++tries) {
    const std::size_t last = name.rfind(dot);
    amount = name.substr(last == npos ? 0 : last + dot.size());
    name = name.substr(0, last == npos ? 0 : last);
  }
  const std::size_t first = name.find(dot);
  const Label process = parse_label(name.substr(0, first == npos ? 0 : first), "Process");
  const std::string_view thread = name.substr(first == npos ? 0 : first + dot.size());
  return {{process.id, process.name, {}},
          parse_label(thread == "all threads" ? "" : thread, "Thread"),
          std::string(amount.substr(amount.rfind(' ') + 1))};
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  if (unit == "nanoseconds") return 1;
  if (unit == "microseconds") return 1e3;
  if (unit == "milliseconds") return 1e6;
  return unit == "seconds" ? std::optional(1e9) : std::nullopt;
}

class Importer {
 public:
  Importer(Document& document, ReadContext& context)
      : document_(document),
        context_(context),
        source_(context.source),
        from_trace_event_(contains(document.exporter, "TraceEvent")) {}

  void import() {
    import_stacks();
    for (const ProfileEntry& profile : document_.profiles) {
      if (!nanoseconds_in(profile.unit) && profile.unit != "bytes") find_decimals(profile);
      if (!profile.spans.empty()) origin_ = std::min({origin_, profile.start_value, profile.spans.front().start});
    }
    for (ProfileEntry& profile : document_.profiles) {
      import_profile(profile);
      profile = {};
    }
    warn_of_vanished_weights(vanished_weights_, context_.diagnostics);
    if (document_.bad_events.count > 0) {
      context_.diagnostics.damage(formatted("skipped or mended {}; the first {}",
                                            format_count(document_.bad_events.count, "faulty value"),
                                            document_.bad_events.first));
    }
  }

 private:
  // TraceEvent wraps each stack in frames that are not code, and one of them holds the command line.
  FrameId trace_event_frame(std::string_view name) {
    if (name.starts_with("Process") && contains(name, " Args:")) {
      std::string_view label = name.substr(0, name.find(" Args:"));
      take_word(label);
      const Label parsed = parse_label(trim(label), {});
      traced_processes_.push_back({parsed.id, parsed.name.starts_with("Process(") ? "" : parsed.name, {}});
      return FrameId::invalid;
    }
    if (name == "(Non-Activities)" || name == "Threads" || name.starts_with("Thread (") || name == "CPU_TIME" ||
        name == "UNMANAGED_CODE_TIME") {
      return FrameId::invalid;
    }
    Frame frame = imported_frame(name, {});
    if (!frame.module.empty() && !frame.is_unnamed()) {
      const std::string_view method = name.substr(frame.module.size() + 1);
      frame.name = method.substr(0, method.find('('));
      frame.signature = method.substr(frame.name.size());
    }
    return source_.frames.intern(frame);
  }

  void import_stacks() {
    std::vector<FrameId> frames;
    for (const FrameEntry& entry : document_.frames) {
      if (entry.name.empty()) {
        frames.push_back(source_.frames.unnamed(entry.file, FrameKind::plain));
      } else {
        frames.push_back(from_trace_event_ ? trace_event_frame(entry.name)
                                           : source_.frames.intern(imported_frame(entry.name, entry.file)));
      }
    }
    stacks_.assign(document_.stacks.size(), StackId::root);
    for (std::size_t id = 1; id < stacks_.size(); ++id) {
      const StackNode& node = document_.stacks[id_at<StackId>(id)];
      const bool listed = index_of(node.frame) < frames.size();
      if (!listed)
        document_.bad_events.add(formatted("names frame {}, which is not in the list", index_of(node.frame)));
      stacks_[id] = source_.stacks.child(stacks_[index_of(node.parent)],
                                         listed ? frames[index_of(node.frame)] : FrameId::invalid);
    }
  }

  void find_decimals(const ProfileEntry& profile) {
    const auto consider = [this](double value) {
      decimals_ = std::max(decimals_, decimals_needed(std::llround(std::fmod(std::abs(value), 1) * 1e6)));
    };
    for (const double weight : profile.weights) consider(weight);
    for (const Span& span : profile.spans) {
      consider(span.start);
      consider(span.end);
    }
  }

  [[nodiscard]] Owner owner_of(const ProfileEntry& profile) const {
    if (document_.exporter.starts_with("trace2speedscope")) return parse_own_name(profile.name);
    if (!from_trace_event_) return {{}, parse_label(profile.name, "Thread"), {}};
    const std::string_view thread = std::string_view(profile.name).substr(0, profile.name.find(')') + 1);
    return {traced_processes_.size() == 1 ? traced_processes_.front() : Process{}, parse_label(thread, "Thread"),
            "wall"};
  }

  MetricId metric_of(const ProfileEntry& profile, const std::string& name) {
    Metric metric{"weight", Unit::count, decimals_};
    if (nanoseconds_in(profile.unit)) metric = {"time", Unit::nanoseconds};
    if (profile.unit == "bytes") metric = {"bytes", Unit::bytes};
    // One file holds one metric of ours, so a second name or unit is not to be believed.
    if (!name.empty() && source_.metrics.empty() && name != "time" && name != "bytes" && name != "weight")
      metric.name = name;
    const bool same_as_first = !source_.metrics.empty() && source_.metrics.front().unit == metric.unit;
    return same_as_first ? MetricId{} : source_.metric_id(metric);
  }

  void import_profile(const ProfileEntry& profile) {
    const Owner owner = owner_of(profile);
    const auto process = processes_.try_emplace(owner.process.label());
    if (process.second) process.first->second = source_.add_process(owner.process);
    const ThreadId thread = source_.add_thread({process.first->second, owner.thread.id, owner.thread.name});
    const MetricId metric = metric_of(profile, owner.metric);
    const double scale = nanoseconds_in(profile.unit)
                             .value_or(static_cast<double>(power_of_ten(source_.metrics[index_of(metric)].decimals)));
    const auto scaled = [&](double value) {
      if (value * scale >= static_cast<double>(limits::magnitude))
        throw Error("a time or weight is over the limit of 2^61");
      return std::llround(value * scale);
    };
    const auto add = [&](std::optional<Nanos> time, Weight weight, StackId listed) {
      StackId stack = stacks_[index_of(listed)];
      if (stack == StackId::root) stack = source_.stacks.child(stack, source_.frames.marker(markers::no_stack));
      if (weight > 0) context_.tracks.add({thread, metric, time, weight, stack});
    };
    for (const Span& span : profile.spans) {
      const Nanos start = scaled(span.start - origin_);
      add(nanoseconds_in(profile.unit) ? std::optional(start) : std::nullopt, scaled(span.end - origin_) - start,
          span.stack);
    }
    if (profile.samples.size() != profile.weights.size()) {
      document_.bad_events.add(formatted("is that '{}' has {} but {}", profile.name,
                                         format_count(profile.samples.size(), "sample"),
                                         format_count(profile.weights.size(), "weight")));
    }
    for (std::size_t place = 0; place < std::min(profile.samples.size(), profile.weights.size()); ++place) {
      if (profile.weights[place] < 0) document_.bad_events.add(formatted("is weight {} of '{}'", place, profile.name));
      const Weight weight = scaled(std::max(0.0, profile.weights[place]));
      if (weight == 0 && profile.weights[place] > 0) ++vanished_weights_;
      add(std::nullopt, weight, profile.samples[place]);
    }
  }

  Document& document_;
  ReadContext& context_;
  StackSource& source_;
  bool from_trace_event_;
  std::vector<Process> traced_processes_;
  std::vector<StackId> stacks_;
  std::map<std::string, ProcessId> processes_;
  int decimals_ = 0;
  std::uint64_t vanished_weights_ = 0;
  double origin_ = HUGE_VAL;
};

// A pasted file may have a prompt or a title above it.
std::size_t find_start(std::string_view head) {
  constexpr std::size_t most_lines_above = 8;
  std::string_view rest = head;
  for (std::size_t line = 0; line <= most_lines_above && !rest.empty(); ++line) {
    rest = trim_front(rest);
    if (rest.starts_with('{')) return head.size() - rest.size();
    take_until(rest, '\n');
  }
  return npos;
}

}  // namespace
}  // namespace speedscope

bool looks_like_speedscope(std::string_view head) {
  if (speedscope::find_start(head) == npos) return false;
  return contains(head, "www.speedscope.app") || (contains(head, "\"shared\"") && contains(head, "\"frames\"")) ||
         (contains(head, "\"profiles\"") && (contains(head, "\"events\"") || contains(head, "\"samples\"")));
}

void read_speedscope(Bundle& bundle, ReadContext& context) {
  Input& input = bundle.content.input();
  if (const std::size_t start = speedscope::find_start(bundle.content.head()); start != npos) {
    UnreadableLines above;
    std::uint64_t number = 0;
    for (const std::string_view line : split(input.take(start), '\n'))
      above.add(++number, line, trim(line).empty() ? 0 : 1);
    above.report(context.diagnostics);
  }
  speedscope::Document document = speedscope::parse_document(input);
  if (document.frames.empty() && document.fault) throw Error(*document.fault);
  if (document.fault) context.diagnostics.damage(*document.fault + "; everything before that was read");
  context.source.sample_counts = SampleCounts::none;
  context.advice_if_empty = "Its list of profiles is empty, or they have no weight";
  speedscope::Importer(document, context).import();
}

}  // namespace t2s
