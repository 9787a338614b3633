#include "summary.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/model/stack_link.hpp"
#include "trace2speedscope/names/readable_name.hpp"
#include "trace2speedscope/transforms/readable_stacks.hpp"

namespace t2s {
namespace {

constexpr std::size_t most_in_a_remark = 4;

std::optional<std::string> remark_on_span(const MetricView& profile) {
  const Nanos span = profile.source.about.span;
  if (profile.metric.unit != Unit::nanoseconds || span == 0 || profile.total_weight() <= span + span / 20)
    return std::nullopt;
  if (profile.source.about.repetitions > 1)
    return formatted("That is the sum over {} runs.", profile.source.about.repetitions);
  if (profile.metric.role == MetricRole::latency)
    return formatted("That is the sum over requests or tasks; the trace spans {}.", format_duration(span));
  return formatted("That is the sum over threads; the samples span {}.", format_duration(span));
}

std::optional<std::string> remark_on_processes(const MetricView& profile) {
  const Weight total = profile.total_weight();
  std::vector<std::string> shares;
  for (const ProcessAmount& entry : process_amounts(profile)) {
    if (!entry.process.label().empty())
      shares.push_back(entry.process.label() + " " + format_share(entry.amount.weight, total));
  }
  if (shares.size() <= std::max(1U, profile.source.about.repetitions)) return std::nullopt;
  return formatted("Busiest, for --process: {}.", list_some(shares, most_in_a_remark));
}

std::optional<std::string> remark_on_names(const MetricView& view, const Profile& profile) {
  Unnamed unnamed = unnamed_weight(view);
  const Weight total = view.total_weight();
  if (unnamed.weight <= total / (unnamed.modules.empty() ? 100 : 1000)) return std::nullopt;
  std::string text = format_share(total - unnamed.weight, total) + " of the self weight has names";
  if (unnamed.modules.empty()) return text + ".";
  // An ELF file is found by its build id, where a PDB is found by its name.
  const bool lacks_elf_files = profile.takes_elf_files && unnamed.modules != std::vector<std::string>{"jit"};
  for (std::string& module : unnamed.modules) {
    if (lacks_elf_files && unnamed.build_ids.contains(module))
      module = formatted("{} (build id {})", module, unnamed.build_ids[module]);
  }
  text += "; no symbols for " + list_some(unnamed.modules, most_in_a_remark);
  if (lacks_elf_files) {
    text += ". --symbols takes a folder of binaries or debug files, a saved kallsyms, or debuginfod*URL";
  } else if (profile.takes_symbols && !profile.takes_elf_files) {
    text += " (see --symbols)";
  }
  return text + ".";
}

// Whether the readable view would hide or rename this share of the frames, by weight. The stacks of some hundred runs
// stand for all.
bool changes_at_least(const MetricView& profile, double share) {
  constexpr std::size_t runs_to_look_at = 300;
  constexpr std::size_t frames_to_look_at = 200;
  std::size_t run_count = 0;
  for (const Track& track : profile.tracks) run_count += track.runs.size();
  const std::size_t stride = run_count / runs_to_look_at + 1;

  // Only the frames that are met get judged, so they go into a table of their own.
  FrameTable met;
  std::map<FrameId, FrameId> met_ids;
  std::vector<double> weights;
  double total = 0;
  std::size_t next = 0;
  for (const Track& track : profile.tracks) {
    for (; next < track.runs.size(); next += stride) {
      const auto weight = static_cast<double>(track.runs[next].weight);
      StackId stack = track.runs[next].stack;
      for (std::size_t depth = 0; stack != StackId::root && depth < frames_to_look_at; ++depth) {
        const StackNode node = profile.stacks[stack];
        const auto [entry, is_new] = met_ids.try_emplace(node.frame);
        if (is_new) entry->second = met.intern(profile.frames[node.frame]);
        weights.resize(met.size());
        weights[index_of(entry->second)] += weight;
        total += weight;
        stack = node.parent;
      }
    }
    next -= track.runs.size();
  }
  double changed = 0;
  double library = 0;
  for (std::size_t id = 0; id < weights.size(); ++id) {
    const Frame frame = met[id_at<FrameId>(id)];
    const bool is_code = frame.has_name && frame.kind != FrameKind::marker;
    if (is_code && readable_name(frame).name != frame.name_without_module()) {
      changed += std::exchange(weights[id], 0);
    } else if (origin_of(frame) != Origin::application) {
      library += weights[id];
    }
  }
  // Compiling the rules for plumbing takes longer than converting a small trace, so it is done only if they can decide.
  const double needed = share * total;
  if (changed < needed && changed + library >= needed) {
    const FrameFlags plumbing = plumbing_frames(met);
    for (std::size_t id = 0; id < weights.size(); ++id) changed += plumbing[id] ? weights[id] : 0;
  }
  return total > 0 && changed >= needed;
}

std::string describe_tracks(const MetricView& view, const Profile& profile) {
  if (view.source.threads_summed) return "all threads summed";
  // pprof has no threads. Its reader makes one for each set of labels, whatever those say.
  if (!profile.came_from("pprof")) return format_count(view.tracks.size(), "thread");
  if (profile.formats.size() > 1) return formatted("{} threads and label sets", format_count(view.tracks.size()));
  const auto has_labels = [&](const Track& track) {
    return !view.source.thread_of(track).label().empty() || !view.source.process_of(track).label().empty();
  };
  if (std::none_of(view.tracks.begin(), view.tracks.end(), has_labels)) return "no labels";
  return format_count(view.tracks.size(), "label set");
}

// "4,709 samples, 3 threads, ". Latency is measured between events, so it has neither.
std::string describe_counts(const MetricView& view, const Profile& profile) {
  if (view.metric.role == MetricRole::latency) return "";
  const bool counts_samples = view.source.sample_counts != SampleCounts::none;
  return formatted("{}, {}, ", format_count(view.total_samples(), counts_samples ? "sample" : "stack"),
                   describe_tracks(view, profile));
}

}  // namespace

std::string describe_reading(const Profile& profile) {
  const MetricView view(profile.source);
  std::string text = formatted("Read {} ({}): {}{}.", profile.name, join(profile.formats, ", "),
                               describe_counts(view, profile), view.metric.format_with_name(view.total_weight()));
  std::vector<std::string> others;
  for (const MetricAmount& entry : profile.metrics) {
    if (entry.metric.name != view.metric.name) others.push_back(entry.metric.name);
  }
  const std::string latency = latency_time().name;
  if (profile.source.events.may_have_latency && view.metric.name != latency &&
      std::find(others.begin(), others.end(), latency) == others.end())
    others.push_back(latency);
  if (!others.empty()) text += formatted(" Also there, for --metric: {}.", list_some(others, 8));
  return text;
}

std::vector<std::string> remarks_on_content(const Profile& profile) {
  const MetricView view(profile.source);
  std::vector<std::string> remarks;
  for (const auto& remark : {remark_on_span(view), remark_on_processes(view), remark_on_names(view, profile)}) {
    if (remark) remarks.push_back(*remark);
  }
  if (!profile.remark_on_lines.empty()) remarks.push_back(profile.remark_on_lines);
  return remarks;
}

std::optional<std::string> remark_on_async_work(const StackSource& source, const Amount& resumed) {
  const bool has_tasks = source.events.recorded(EventKind::tasks);
  const Metric& metric = source.metrics.front();
  if (metric.role == MetricRole::latency) {
    if (has_tasks || !source.events.may_have_latency) return std::nullopt;
    return formatted("The trace has no task events, so the time after a request's first await is {}; {}.",
                     untraced_frame_name, how_to_record_tasks);
  }
  if (resumed.weight == 0) return std::nullopt;
  const std::string amount =
      formatted("{} ({})", format_count(resumed.samples, "sample"), metric.format(resumed.weight));
  if (has_tasks) return formatted("Async work whose start is not in the trace was left where it ran: {}.", amount);
  return formatted("Async methods lack their callers in {}, since the trace has no task events; {}.", amount,
                   how_to_record_tasks);
}

bool gains_from_readable_view(const StackSource& source) {
  constexpr double much = 0.25;
  return source.view == View::raw && changes_at_least(MetricView(source), much);
}

std::string option_text(std::string_view option, std::string_view value) { return formatted("{} '{}'", option, value); }

std::string describe_dropped(const Metric& metric, Weight before, Weight after) {
  return formatted("{}, {}", metric.format_with_name(before - after), format_share(before - after, before));
}

std::string why_nothing_is_left(const FrameTable& frames, const std::vector<Weight>& leaf_weights) {
  std::map<std::string, Weight> by_name;
  for (std::size_t id = 0; id < leaf_weights.size(); ++id) {
    if (leaf_weights[id] > 0) by_name[frames[id_at<FrameId>(id)].full_name()] += leaf_weights[id];
  }
  if (by_name.empty()) return "all its samples weigh nothing";
  std::vector<std::string> names;
  names.reserve(by_name.size());
  for (const auto& entry : by_name) names.push_back(entry.first);
  std::stable_sort(names.begin(), names.end(),
                   [&](const std::string& a, const std::string& b) { return by_name.at(a) > by_name.at(b); });
  return "the filters leave no samples. The heaviest functions are " + list_some(names, 5);
}

}  // namespace t2s
