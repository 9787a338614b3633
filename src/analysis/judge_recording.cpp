// How far the recording can be trusted. Each remark says how to make a better one.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "blame.hpp"
#include "findings.hpp"
#include "idle_waits.hpp"
#include "trace2speedscope/analysis/delays.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// Empty if there is nothing to say.
using Remark = std::string;

bool is_from_jdk(const Evidence& evidence) {
  return evidence.came_from(InputKind::jfr) && evidence.source.about.recorder.starts_with("JDK");
}

Remark on_damage(const Evidence& evidence, const Report& /*report*/) {
  const std::vector<std::string>& damage = evidence.source.about.damage;
  if (damage.empty()) return {};
  const std::string facts = join(damage, "; ");
  std::string_view advice;
  if (contains(facts, "cut") || contains(facts, "ends ") || contains(facts, "finish"))
    advice = " Let the recorder finish its file.";
  if (contains(facts, "lost")) advice = " Record fewer kinds of event, or with larger buffers.";
  return formatted("Part of the recording is missing, so counts and times may be too low: {}.{}", facts, advice);
}

Remark on_few_samples(const Evidence& evidence, const Report& report) {
  if (!evidence.has_time && (evidence.times.empty() || report.metric.only_on_request)) {
    const bool can_record = evidence.came_from(InputKind::nettrace) || evidence.came_from(InputKind::etl) ||
                            evidence.came_from(InputKind::perf);
    return formatted("The trace has no samples of time, so it cannot show which code ran.{}",
                     can_record ? " `record` takes them." : "");
  }
  if (report.metric.unit == Unit::bytes && !evidence.has_time) {
    const bool is_live = kind_of(report.metric) == MetricKind::in_use;
    return formatted(
        "The profile measures memory{} and not time, so its hot code is the code that allocated most of it.",
        is_live ? " still in use" : "");
  }
  if (evidence.source.sample_counts == SampleCounts::none || !evidence.has_time) return {};
  std::uint64_t samples = 0;
  for (const Track* track : evidence.tracks_of(MetricId{})) {
    for (const Run& run : track->runs) samples += is_wait(evidence.own.leaf_marker(run.stack)) ? 0 : run.samples;
  }
  // A program that waits has few samples of running code, and that takes nothing from a finding about its waits.
  const bool rests_on_them = report.findings.empty() || report.findings.front().kind == Finding::Kind::hot_code;
  if (samples >= threshold::few_samples || !rests_on_them) return {};
  return formatted("Running code has only {}, so its shares are rough. Record for longer, while the program is busy.",
                   format_count(samples, "sample"));
}

// .NET's sampler cannot sample while the runtime has stopped the threads, and its last sample lasts until it can.
Remark on_stalled_sampler(const Evidence& evidence, const Report& /*report*/) {
  constexpr double much = 0.25;
  if (!evidence.is_sampled_wall || evidence.source.sample_counts != SampleCounts::exact) return {};
  Weight stalled = 0;
  for (const Track* track : evidence.tracks_of(evidence.time_metric)) {
    for (const Run& run : track->runs) {
      const bool is_sparse = run.samples > 0 && run.weight / run.samples >= threshold::sparse_samples;
      if (is_sparse && evidence.own.leaf_marker(run.stack) == Marker::none) stalled += run.weight;
    }
  }
  if (ratio(stalled, evidence.busy_time) < much) return {};
  return formatted(
      "Something held the sampler up: {} of running time rests on samples over {} apart, and may be blamed on the "
      "wrong code.",
      format_duration(stalled), format_duration(threshold::sparse_samples));
}

Remark on_wrong_process(const Evidence& evidence, const Report& report) {
  const StackSource& source = evidence.source;
  if (report.processes.size() == 1) {
    for (std::size_t id = 0; id < source.frames.size(); ++id) {
      if (source.frames[id_at<FrameId>(id)].name_without_module().starts_with("Microsoft.DotNet.Cli.Program."))
        return "This process is the .NET SDK, which runs the application in another. Use `record --children`.";
    }
  }
  Weight own = 0;
  for (const TopRow& row : report.functions) own += row.weights.self;
  const auto names_own_code = [](const Finding& finding) { return !finding.frames.empty(); };
  if (report.running == 0 || own > 0 || std::any_of(report.findings.begin(), report.findings.end(), names_own_code))
    return {};
  return "None of the code that ran seems to be an application's. If this is the right process, --my-code says which "
         "is.";
}

Remark on_missing_callers(const Evidence& evidence, const Report& /*report*/) {
  const RawEvidence& raw = evidence.raw;
  if (ratio(raw.weight_without_callers, raw.native_weight) < threshold::without_callers) return {};
  return formatted(
      "{} of the samples have no caller. Record with `perf record -g` and build with "
      "-fno-omit-frame-pointer, or record with `--call-graph dwarf`.",
      format_share(raw.weight_without_callers, raw.native_weight));
}

Remark on_missing_names(const Evidence& evidence, const Report& report) {
  const StackSource& source = evidence.source;
  std::map<FrameId, Weight> leaves;
  for (const Spent& spent : evidence.work()) {
    if (is_work(spent.activity)) leaves[source.stacks[evidence.own.without_markers(spent.stack)].frame] += spent.weight;
  }
  Weight unnamed = 0;
  std::map<std::string_view, Weight> modules;
  for (const auto& [id, weight] : leaves) {
    const Frame frame = source.frames[id];
    if (frame.has_name) continue;
    unnamed += weight;
    if (frame.has_module()) modules[frame.module] += weight;
  }
  if (ratio(unnamed, report.running) < threshold::flawed_samples) return {};
  std::vector<std::string> names;
  names.reserve(modules.size());
  for (const auto& entry : modules) names.emplace_back(entry.first);
  std::stable_sort(names.begin(), names.end(), [&](const auto& a, const auto& b) { return modules[a] > modules[b]; });
  std::string_view advice = "Record a build that has its symbols.";
  if (evidence.came_from(InputKind::etl)) advice = "Give their PDBs with --symbols.";
  if (evidence.is_sampled_wall) advice = "Stop the recording before the process ends, so that it can list its methods.";
  return formatted("{} of the {} is in code without names{}. {}", format_share(unnamed, report.running),
                   report.metric.unit == Unit::bytes ? "memory" : "running time",
                   names.empty() ? "" : ", in " + list_some(names, threshold::most_culprits), advice);
}

Remark on_cut_stacks(const Evidence& evidence, const Report& /*report*/) {
  const StackSource& source = evidence.source;
  std::vector<bool> is_cut_frame(source.frames.size());
  for (std::size_t id = 0; id < is_cut_frame.size(); ++id) {
    const Marker marker = source.frames.marker_of(id_at<FrameId>(id));
    is_cut_frame[id] = marker == Marker::truncated || marker == Marker::no_stack;
  }
  if (std::find(is_cut_frame.begin(), is_cut_frame.end(), true) == is_cut_frame.end()) return {};
  std::vector<bool> is_cut(source.stacks.size());
  for (std::size_t id = 1; id < is_cut.size(); ++id) {
    const StackNode node = source.stacks[id_at<StackId>(id)];
    is_cut[id] = is_cut[index_of(node.parent)] || is_cut_frame[index_of(node.frame)];
  }
  Weight cut = 0;
  Weight all = 0;
  for (const Spent& spent : evidence.work()) {
    if (spent.activity == Activity::idle) continue;
    all += spent.weight;
    cut += is_cut[index_of(spent.stack)] ? spent.weight : 0;
  }
  if (ratio(cut, all) < threshold::flawed_samples) return {};
  std::string_view advice = "--repair-stacks restores what it can.";
  if (evidence.came_from(InputKind::perf))
    advice = "Record with -g, and raise kernel.perf_event_max_stack for deep ones.";
  if (is_from_jdk(evidence) && source.about.damage.empty())
    advice = "The JDK keeps 64 frames; -XX:FlightRecorderOptions:stackdepth=1024 keeps more.";
  return formatted("{} of the stacks lack their outer callers or are missing, so totals are too low. {}",
                   format_share(cut, all), advice);
}

Remark on_native_time(const Evidence& evidence, const Report& /*report*/) {
  const Blame native(evidence, evidence.times, Activity::native);
  if (evidence.share_of(native.total()) < threshold::flawed_samples) return {};
  return formatted("For {} threads were in native code, where this trace cannot tell work from a wait: {}. perf can.",
                   format_duration(native.total()), native.describe());
}

// In an idle program the findings are about a small part of the recording, and the reader should know where the rest
// went.
Remark on_idle_program(const Evidence& evidence, const Report& /*report*/) {
  const bool has_waits = evidence.metric_for(MetricRole::wall).has_value();
  const double busy = ratio(std::max(evidence.busy_time, evidence.request_time), evidence.span);
  if (!has_waits || busy >= threshold::idle_program || evidence.span == 0) return {};
  const std::string opening = formatted("Threads had work for only {} of {}", format_duration(evidence.busy_time),
                                        format_duration(evidence.span));
  if (const Blame parked(evidence, evidence.parked, Activity::idle); parked.total() > 0) {
    return formatted(
        "{}, and long waits outlasted the recording: {}. The program is idle or hangs; if it is idle, record it under "
        "load.",
        opening, parked.describe());
  }
  Blame awaiters(evidence);
  for (const Track* track : evidence.tracks_of(evidence.metric_for(MetricRole::latency))) {
    for (const Run& run : track->runs) {
      if (evidence.own.leaf_marker(run.stack) == Marker::awaiting) awaiters.add(run.stack, run.weight);
    }
  }
  if (awaiters.own_total() <= evidence.busy_time) return opening + ". If the program is idle, record it under load.";
  return formatted("{}. Tasks were awaiting meanwhile: {}. `top --metric latency` shows more.", opening,
                   awaiters.describe());
}

// Only a timeline shows whether other threads had work during a wait, so without one no wait is a finding.
Remark on_waits_without_timeline(const Evidence& evidence, const Report& /*report*/) {
  if (measures_delays(evidence.source)) return {};
  std::set<StackId> joins;
  for (const Track* track : evidence.tracks_of(evidence.raw.copy_of(evidence.time_metric, RunTrait::rests))) {
    for (const Run& run : track->runs) joins.insert(run.stack);
  }
  Blame waiters(evidence);
  for (const Spent& spent : evidence.times) {
    const bool is_own_wait = is_blocking(evidence.own.leaf_marker(spent.stack)) &&
                             evidence.own.has_own_frame(spent.stack) && !joins.contains(spent.stack);
    if (is_own_wait && !evidence.track_of(evidence.time_metric, spent.thread)->timed)
      waiters.add(spent.stack, spent.weight);
  }
  if (ratio(waiters.total(), waiters.total() + evidence.busy_time) < threshold::blocked.share) return {};
  const Metric& metric = evidence.source.metrics[index_of(evidence.time_metric)];
  return formatted(
      "The application's code was waiting for {}: {}. The profile has no timeline to tell whether that held work up.",
      evidence.has_time ? metric.format(waiters.total()) : metric.format_with_name(waiters.total()),
      waiters.describe());
}

// Wall time on a machine that is short of CPUs is longer than the work needs.
Remark on_busy_machine(const Evidence& evidence, const Report& report) {
  constexpr double much = 0.25;
  const auto is_it = [](const Finding& finding) { return finding.kind == Finding::Kind::preempted; };
  if (std::any_of(report.findings.begin(), report.findings.end(), is_it)) return {};
  Weight without_cpu = evidence.time_in(Activity::preempted);
  std::map<ThreadId, Weight> running;
  for (const Spent& spent : evidence.times) {
    if (evidence.is_sampled_wall && spent.activity == Activity::running) running[spent.thread] += spent.weight;
  }
  for (const auto& [thread, time] : running)
    without_cpu += std::max<Weight>(0, time - evidence.source.threads[index_of(thread)].cpu_time.value_or(time));
  if (ratio(without_cpu, evidence.busy_time) < much || without_cpu < threshold::preempted.time) return {};
  return formatted("For {} threads {} had no CPU. Record on a machine that is less busy.", format_duration(without_cpu),
                   evidence.is_sampled_wall ? "that count as running" : "that were ready to run");
}

Remark on_missing_dotnet_events(const Evidence& evidence) {
  struct Kind {
    EventKind kind;
    const char* words;
    const char* option;
  };
  constexpr std::array kinds{
      Kind{EventKind::gc, "garbage collections", "gc"},        Kind{EventKind::jit, "compilations", "jit"},
      Kind{EventKind::pool, "the thread pool", "pool"},        Kind{EventKind::locks, "lock waits", "locks"},
      Kind{EventKind::exceptions, "exceptions", "exceptions"}, Kind{EventKind::tasks, "awaits", "async"}};
  std::vector<std::string> words;
  std::vector<std::string> options;
  for (const Kind& kind : kinds) {
    if (evidence.source.events.recorded(kind.kind)) continue;
    words.emplace_back(kind.words);
    options.emplace_back(kind.option);
  }
  if (words.empty()) return {};
  // Only `record` notes what it asked for. In another tool's trace, silence may also mean that nothing happened.
  const bool is_known = !evidence.source.about.recorded_events.empty();
  return formatted("Not recorded{}: {}. `record --events {}` adds {}.", is_known ? "" : ", or none happened",
                   list_in_words(words), join(options, ","), words.size() == 1 ? "that" : "them");
}

Remark on_missing_events(const Evidence& evidence, const Report& /*report*/) {
  if (evidence.came_from(InputKind::nettrace)) return on_missing_dotnet_events(evidence);
  const bool has_long_gaps = evidence.has_time && evidence.busy_time < evidence.span / 2;
  if (is_from_jdk(evidence) && has_long_gaps) {
    return formatted(
        "Some time may be missing: the JDK skips samples, and leaves out short waits (under 10 or 20 ms by default), "
        "those that outlast the recording, and time in native methods.{}",
        evidence.metric_for(MetricKind::native_samples)
            ? " `top --metric native-samples` shows which methods those were."
            : "");
  }
  if (evidence.metric_for(MetricRole::wall)) return {};
  const bool is_perf = evidence.came_from(InputKind::perf);
  if (!is_perf && !evidence.came_from(InputKind::etl)) return {};
  // A finding of 100% would else pass for the cause of a run that mostly waited.
  const std::string gap = has_long_gaps ? formatted(", and the findings explain only {} of the {}",
                                                    format_duration(evidence.busy_time), format_duration(evidence.span))
                                        : "";
  return formatted("Waits were not recorded{}. {} adds them.", gap,
                   is_perf ? "`record --recorder perf --metric wall` or `perf record -g -e cpu-clock "
                             "-e context-switches/period=1/ --switch-events`"
                           : "PerfView's /ThreadTime");
}

}  // namespace

void judge_recording(const Evidence& evidence, Report& report) {
  for (const auto judge :
       {on_wrong_process, on_damage, on_idle_program, on_waits_without_timeline, on_few_samples, on_stalled_sampler,
        on_missing_callers, on_missing_names, on_cut_stacks, on_native_time, on_busy_machine, on_missing_events}) {
    if (Remark remark = judge(evidence, report); !remark.empty()) report.warnings.push_back(std::move(remark));
  }
}

}  // namespace t2s
