#include "guessed_meaning.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "profile_names.hpp"
#include "readers/perfview/process_frame.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "units.hpp"

namespace t2s::speedscope {
namespace {

enum class Exporter : std::uint8_t {
  ours,
  trace_event,    // dotnet-trace and PerfView, which wrap each stack in frames that are not code
  current_lines,  // samplers whose `line` is where the frame stands, not where its function starts
  other,
};

// TraceEvent ends a stack in one of these when its weights are a thread's time, on the CPU or off it.
bool is_time_leaf(std::string_view name) { return name == "CPU_TIME" || name == "UNMANAGED_CODE_TIME"; }

template <class Test>
bool has_frame(const Document& document, Test test) {
  return std::any_of(document.frames.begin(), document.frames.end(),
                     [&](const FrameEntry& entry) { return test(entry.name); });
}

Exporter exporter_of(const Document& document) {
  const std::string exporter = to_lower(document.exporter);
  if (exporter.starts_with("trace2speedscope")) return Exporter::ours;
  // Older versions of TraceEvent call themselves speedscope, and so does a file that the viewer saved again.
  const auto is_wrapper = [](std::string_view name) {
    return is_time_leaf(name) || (contains(name, " Args:") && perfview::parse_process_frame(name));
  };
  if (contains(exporter, "traceevent") || has_frame(document, is_wrapper)) return Exporter::trace_event;
  for (const std::string_view sampler : {"py-spy", "rbspy", "austin"}) {
    if (exporter.starts_with(sampler)) return Exporter::current_lines;
  }
  return Exporter::other;
}

class MeaningGuesser {
 public:
  MeaningGuesser(const Document& document, ReadContext& context)
      : document_(document),
        source_(context.source),
        needs_lines_(context.options.needs.lines),
        exporter_(exporter_of(document)),
        decimals_(decimals_of_counts(document)) {}

  Meaning guess() {
    Meaning meaning;
    meaning.frames.reserve(document_.frames.size());
    for (const FrameEntry& entry : document_.frames) meaning.frames.push_back(frame_meaning(entry));
    const std::vector<std::string> metrics = metric_names();
    meaning.profiles.reserve(document_.profiles.size());
    for (std::size_t index = 0; index < document_.profiles.size(); ++index) {
      const ProfileEntry& profile = document_.profiles[index];
      meaning.profiles.push_back({thread_of(profile), metric_of(profile, metrics[index])});
    }
    return meaning;
  }

 private:
  FrameMeaning frame_meaning(const FrameEntry& entry) {
    if (entry.name.empty()) return {source_.frames.unnamed(entry.file, FrameKind::plain)};
    if (exporter_ == Exporter::trace_event) return trace_event_frame(entry.name);
    Frame frame = imported_frame(entry.name, entry.file);
    if (exporter_ == Exporter::ours) {
      // Our `file` is always the module.
      frame.first_line = entry.line;
      frame.column = entry.column;
      return {source_.frames.intern(frame)};
    }
    // pyinstrument gives a function's own time to a callee of this name.
    if (entry.name == "[self]") return {};
    if (exporter_ == Exporter::current_lines) {
      frame.file = entry.file;
      if (needs_lines_) frame.line = entry.line;
    } else if (entry.line > 0) {
      // Without a line, `file` is as likely to be a module as a source file.
      frame.file = entry.file;
      frame.first_line = entry.line;
      frame.column = entry.column;
    }
    return {source_.frames.intern(frame)};
  }

  FrameMeaning trace_event_frame(std::string_view name) {
    if (const auto process = perfview::parse_process_frame(name))
      return {FrameId::invalid, process_id({std::string(process->name), process->pid})};
    if (name == "(Non-Activities)" || name == "Threads" || name.starts_with("Thread (") || is_time_leaf(name))
      return {};
    Frame frame = imported_frame(name, {});
    if (frame.name_has_module && frame.has_name) {
      const std::string_view method = frame.name_without_module();
      frame.name = method.substr(0, method.find('(', 1));
      frame.signature = method.substr(frame.name.size());
      frame.name_has_module = false;
    }
    return {source_.frames.intern(frame)};
  }

  ProcessId process_id(const Label& label) {
    const Process process{label.id, label.name, {}};
    const auto [entry, is_new] = processes_.try_emplace(process.label());
    if (is_new) entry->second = source_.add_process(process);
    return entry->second;
  }

  Thread thread_of(const ProfileEntry& profile) {
    if (exporter_ == Exporter::ours) {
      const OwnName name = parse_own_name(profile.name);
      return {process_id(name.process), name.thread.id, name.thread.name};
    }
    std::string_view name = profile.name;
    // TraceEvent puts more after the thread's id: "Thread (7) CPU=30ms".
    if (exporter_ == Exporter::trace_event && contains(name, ")")) name = name.substr(0, name.find(')') + 1);
    const Label thread = parse_label(name, "Thread");
    // In a file of one process, a stack that lacks the process's frame is of that process too.
    const ProcessId process = processes_.size() == 1 ? processes_.begin()->second : process_id({});
    return {process, thread.id, thread.name};
  }

  // By profile; empty where only the unit is known.
  [[nodiscard]] std::vector<std::string> metric_names() const {
    if (document_.profiles.empty() || (exporter_ != Exporter::ours && exporter_ != Exporter::trace_event))
      return rival_metric_names(document_);
    // These files hold one metric, so a profile in a second unit is not of it.
    const ProfileEntry& first = document_.profiles.front();
    const std::string name = exporter_ == Exporter::ours ? parse_own_name(first.name).metric : trace_event_metric();
    std::vector<std::string> names;
    names.reserve(document_.profiles.size());
    for (const ProfileEntry& profile : document_.profiles) {
      const bool same_unit = metric_of_unit(profile.unit, 0).unit == metric_of_unit(first.unit, 0).unit;
      names.push_back(same_unit ? name : "");
    }
    return names;
  }

  // PerfView's CPU stacks have a thread's CPU time in its name, and none of the leaves of its thread time view.
  [[nodiscard]] std::string trace_event_metric() const {
    const auto shows_thread_time = [](std::string_view name) { return is_time_leaf(name) || name == "BLOCKED_TIME"; };
    const bool tells_cpu_time =
        std::any_of(document_.profiles.begin(), document_.profiles.end(),
                    [](const ProfileEntry& profile) { return contains(profile.name, " CPU="); });
    return tells_cpu_time && !has_frame(document_, shows_thread_time) ? cpu_time().name : wall_time().name;
  }

  MetricId metric_of(const ProfileEntry& profile, const std::string& name) {
    const Metric unnamed = metric_of_unit(profile.unit, decimals_);
    Metric metric = unnamed;
    if (!name.empty()) metric.name = name;
    metric = with_usual_role(std::move(metric));
    // Metrics are found by name, so one that is taken by another unit gets this unit added.
    if (source_.metrics[index_of(source_.metric_id(metric))].unit != metric.unit) metric.name += "-" + unnamed.name;
    if (source_.metrics.size() > limits::event_kinds)
      throw Error(formatted("has more metrics than the limit of {}", limits::event_kinds));
    return source_.metric_id(metric);
  }

  const Document& document_;
  StackSource& source_;
  bool needs_lines_;
  Exporter exporter_;
  int decimals_;
  std::map<std::string, ProcessId> processes_;
};

}  // namespace

Meaning guess_meaning(const Document& document, ReadContext& context) {
  return MeaningGuesser(document, context).guess();
}

}  // namespace t2s::speedscope
