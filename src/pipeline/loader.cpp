#include "loader.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// A perf event may be given without its terms and modifiers, as long as that fits only one.
std::optional<MetricId> find_metric(const std::vector<Metric>& metrics, std::string_view wanted) {
  std::vector<MetricId> near;
  for (std::size_t id = 0; id < metrics.size(); ++id) {
    if (equal_any_case(metrics[id].name, wanted) || metrics[id].event == wanted) return id_at<MetricId>(id);
    std::string_view rest = metrics[id].event.empty() ? metrics[id].name : metrics[id].event;
    if (remove_prefix(rest, wanted) && (rest.starts_with('/') || rest.starts_with(':')))
      near.push_back(id_at<MetricId>(id));
  }
  return near.size() == 1 ? std::optional(near.front()) : std::nullopt;
}

std::string metric_names(const std::vector<Metric>& metrics) {
  std::vector<std::string> names;
  names.reserve(metrics.size());
  for (const Metric& metric : metrics) names.push_back(metric.name);
  return list_some(names, 12);
}

std::string cpu_list(const std::set<std::uint32_t>& cpus) {
  std::vector<std::string> numbers;
  numbers.reserve(cpus.size());
  for (const std::uint32_t cpu : cpus) numbers.push_back(std::to_string(cpu));
  return list_some(numbers, 32);
}

}  // namespace

Loader::Loader(Job& job, Detail detail, bool allow_empty)
    : job_(job), detail_(detail), allow_empty_(allow_empty), selector_(job.options.selection) {
  if (job.options.reshaping.repair_stacks) detail_ = Detail::runs;
  if (job.options.selection.has_window()) detail_ = Detail::samples;
}

void Loader::add(const std::string& path, const std::string& name) {
  const auto on_progress = [this](std::uint64_t done, std::uint64_t total) {
    if (job_.progress) job_.progress("Reading", done, total);
  };
  try {
    add(Content::open(path, {job_.options.jobs > 1, on_progress}), path, name);
  } catch (Error& error) {
    error.name_file(name);
    throw;
  }
}

void Loader::add(Content content, const std::string& path, const std::string& name) {
  profile_.name = ++input_count_ == 1 ? name : format_count(input_count_, "input");
  job_.diagnostics.set_file(name);
  OpenTrace trace = identify(std::move(content), path, job_);
  read(trace, path);
  job_.diagnostics.set_file({});
}

void Loader::read(OpenTrace& trace, const std::string& path) {
  ReadContext context({detail_, job_.options.cpus, job_.options.jobs}, job_.diagnostics);
  const auto report_broken_stream = [&] {
    if (const auto& damage = trace.bundle.content.input().damage()) job_.diagnostics.damage(*damage);
  };
  try {
    trace.format->read(trace.bundle, context);
    trace.bundle.content.input().skip_rest();
  } catch (const Error&) {
    report_broken_stream();
    throw;
  }
  report_broken_stream();
  context.tracks.finish(job_.diagnostics);
  if (!contains(profile_.format, trace.format->name)) {
    profile_.format.append(profile_.format.empty() ? "" : ", ").append(trace.format->name);
  }
  profile_.duration = std::max(profile_.duration, context.tracks.span());
  cpus_seen_.insert(context.cpus_seen.begin(), context.cpus_seen.end());

  const std::optional<MetricId> metric = choose_metric(context);
  if (!metric) return;
  check_selection_applies(context, *metric);
  StackSource& source = context.source;
  if (!job_.options.keep_command_line) {
    for (Process& process : source.processes) process.command_line.clear();
  }
  for (Thread& thread : source.threads) {
    if (const auto name = thread_names_.find(thread.tid.value_or(0)); name != thread_names_.end())
      thread.name = name->second;
  }
  for (ProcessAmount& process : process_amounts(source, *metric)) choices_.push_back(std::move(process));
  selector_.apply(source);
  for (const MetricAmount& entry : metric_amounts(source)) {
    const auto same = std::find_if(profile_.metrics.begin(), profile_.metrics.end(),
                                   [&](const MetricAmount& known) { return known.metric.name == entry.metric.name; });
    if (same == profile_.metrics.end()) profile_.metrics.push_back(entry);
  }
  keep_metric(source, *metric);
  if (context.unnamed) {
    SymbolFinder symbols(job_.options.symbols, trace.bundle, path == "-" ? "" : path, job_.diagnostics,
                         [this](std::size_t done, std::size_t total) {
                           if (job_.progress) job_.progress("Downloading symbols", done, total);
                         });
    name_addresses(source, *context.unnamed, &symbols);
  }
  merge(std::move(source));
}

std::optional<MetricId> Loader::choose_metric(const ReadContext& context) {
  const std::vector<Metric>& metrics = context.source.metrics;
  if (!job_.options.cpus.empty() && context.cpus_seen.empty() && (context.samples_without_cpu || !metrics.empty())) {
    throw Error("its samples have no CPU numbers, so --cpu cannot select from them");
  }
  if (metrics.empty() && !context.cpus_seen.empty()) return std::nullopt;
  const std::string& wanted = job_.options.metric;
  if (!wanted.empty() && !metrics.empty()) {
    if (const auto found = find_metric(metrics, wanted)) return found;
    const bool has_near_one = equal_any_case(wanted, cpu_time().name) && metrics.front().name == wall_time().name;
    throw Error(formatted("has no metric '{}', only {}{}", wanted, metric_names(metrics),
                          has_near_one ? "; wall with --no-waits comes nearest" : ""));
  }
  if (metrics.empty() || metrics.front().only_on_request) {
    std::string fault = formatted("has no samples. {}", context.advice_if_empty);
    if (!metrics.empty()) fault += formatted(". --metric can show what it does have: {}", metric_names(metrics));
    if (!allow_empty_) throw Error(fault);
    job_.diagnostics.warn(fault);
    if (metrics.empty()) return std::nullopt;
  }
  // A later input follows the first.
  const std::vector<Metric>& earlier = profile_.source.metrics;
  return earlier.empty() ? MetricId{} : find_metric(metrics, earlier.front().name).value_or(MetricId{});
}

void Loader::check_selection_applies(const ReadContext& context, MetricId metric) {
  if (!job_.options.selection.has_window()) return;
  for (const Track& track : context.source.tracks) {
    if (track.metric != metric) continue;
    if (!track.timed) throw Error("its samples have no clock, so --from and --to cannot select from them");
  }
}

void Loader::merge(StackSource source) {
  if (profile_.source.metrics.empty()) {
    profile_.source = std::move(source);
    return;
  }
  const Metric& first = profile_.source.metrics.front();
  const Metric& next = source.metrics.front();
  if (first.name != next.name || first.unit != next.unit) {
    throw Error(formatted("measures {} ({}) and the input before it {} ({}); metrics are never added together",
                          next.name, next.unit_name(), first.name, first.unit_name()));
  }
  append_source(profile_.source, std::move(source));
}

Profile Loader::finish() {
  if (const Diagnostic* damage = job_.diagnostics.first_damage(); damage != nullptr && job_.options.strict) {
    throw Error(damage->text + " (fatal under --strict)");
  }
  if (choices_.empty() && cpus_seen_.empty()) return std::move(profile_);
  selector_.warn_of_unmatched(job_.diagnostics);
  for (const std::uint32_t cpu : job_.options.cpus) {
    if (!cpus_seen_.contains(cpu)) job_.diagnostics.warn(formatted("--cpu {} matches no sample", cpu));
  }
  if (profile_.source.tracks.empty()) fail_empty_selection();
  return std::move(profile_);
}

void Loader::fail_empty_selection() const {
  const Selection& selection = job_.options.selection;
  std::vector<std::string> processes;
  std::vector<std::string> threads;
  for (const ProcessAmount& entry : choices_) {
    if (!entry.process.label().empty()) processes.push_back(entry.process.label());
    for (const ThreadAmount& thread : entry.threads) {
      if (!thread.thread.label().empty()) threads.push_back(thread.thread.label());
    }
  }
  const auto listed = [](const std::vector<std::string>& names) {
    return names.empty() ? "none known" : list_some(names, 20);
  };
  std::string message = "the selection leaves no samples";
  if (const auto span = selector_.span_outside_windows()) {
    throw Error::in_file(profile_.name,
                         formatted("{}. The samples end at {} and start at {}, in the threads selected", message,
                                   format_duration(span->second), format_duration(span->first)));
  }
  if (!selection.processes.empty()) message += ". Processes, busiest first: " + listed(processes);
  if (!selection.threads.empty() || (!selection.processes.empty() && processes.empty()))
    message += ". Threads: " + listed(threads);
  if (!job_.options.cpus.empty()) message += ". CPUs: " + cpu_list(cpus_seen_);
  throw Error::in_file(profile_.name, message);
}

Profile load(const std::vector<std::string>& paths, Job& job, Detail detail) {
  Loader loader(job, detail);
  for (const std::string& path : paths) {
    // *.etl names the parts of an unmerged recording too, and they must not count twice.
    const auto takes_it_in = [&](const std::string& other) { return is_etl_part_of(other, path); };
    if (std::none_of(paths.begin(), paths.end(), takes_it_in)) loader.add(path);
  }
  return loader.finish();
}

}  // namespace t2s
