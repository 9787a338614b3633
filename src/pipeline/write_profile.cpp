#include "write_profile.hpp"

#include <optional>
#include <utility>

#include "shaping.hpp"
#include "size_budget.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/reshape.hpp"

namespace t2s {
namespace {

// speedscope's users report crashes from about 65 MB.
constexpr std::uint64_t comfortable_size = 50'000'000;

// Unless the user gave one, a profile is named after its processes.
std::string title_of(const StackSource& source) {
  if (!source.about.title.empty()) return source.about.title;
  std::vector<std::string> processes;
  for (const ProcessAmount& entry : process_amounts(MetricView(source))) {
    if (source.about.repetitions > 1 && !entry.process.name.empty())
      return formatted("{}, {} runs", entry.process.name, source.about.repetitions);
    const std::string& command_line = entry.process.command_line;
    if (!entry.process.label().empty())
      processes.push_back(entry.process.label() + (command_line.empty() ? "" : ": ") + command_line);
  }
  return processes.empty() ? "Profile" : list_some(processes, 3);
}

WriteOptions write_options_for(const StackSource& source, const OutputFormat& format, const Options& options) {
  const bool was_summed = source.threads_summed || source.about.repetitions > 0;
  return {.all_threads = options.all_threads || was_summed || format.shows == OutputFormat::Shows::sums,
          .title = title_of(source),
          .exporter = formatted("trace2speedscope {}", program_version()),
          .origin = options.selection.has_window() ? options.selection.windows().front().first : 0,
          .jobs = options.jobs};
}

// A profile in the state in which a writer takes it.
struct Finished {
  StackSource source;
  std::optional<StackSource> hidden_lines;
  WriteOptions options;
  std::uint64_t samples_too_deep = 0;
};

Finished finish(Reduced reduced, const OutputFormat& format, const WriteOptions& options, ThreadFrames thread_frames) {
  Finished finished{std::move(reduced.source), std::nullopt, options};
  StackSource& source = finished.source;
  finished.options.remark = std::move(reduced.remark);
  add_owner_frames(source, options.all_threads && process_names(source).size() > 1, thread_frames);
  finished.samples_too_deep = limit_depth(source, format.deepest);
  if (format.lines == OutputFormat::Lines::hidden && source.frames.has_lines()) {
    canonicalize(finished.hidden_lines.emplace(source));
    aggregate(source, Granularity::function);
  }
  canonicalize(source);
  validate_after("finishing", source);
  return finished;
}

void write_finished(const Finished& finished, const OutputFormat& format, Output& out) {
  WriteOptions options = finished.options;
  std::optional<MetricView> lines;
  if (finished.hidden_lines) options.lines = &lines.emplace(*finished.hidden_lines);
  format.write(MetricView(finished.source), options, out);
}

// Stops as soon as the limit is passed.
std::uint64_t measure(const Finished& finished, const Destination& destination, std::uint64_t limit, const Job& job) {
  struct OverLimit {};
  std::uint64_t size = 0;
  const auto count = [&](std::string_view bytes) {
    size += bytes.size();
    if (job.progress) job.progress("Fitting", size, limit);
    if (size > limit) throw OverLimit{};
  };
  try {
    emit(
        destination, job.options.jobs, [&](Output& out) { write_finished(finished, *destination.format, out); }, count);
  } catch (const OverLimit&) {
    return UINT64_MAX;
  }
  return size;
}

// Events are the first thing to go, since the samples are what a profile is for. Returns whether they went.
bool drop_events_unless_they_fit(StackSource& source, std::uint64_t limit, const MeasureSize& measure_size) {
  const Events& events = source.events;
  const bool has_none = events.requests.empty() && events.instants.empty() && events.collections.empty() &&
                        events.pauses.empty() && events.compilations.empty();
  if (has_none || measure_size({source, {}}) <= limit) return false;
  source.events = {};
  return true;
}

// Turns off `options.own_keys` if nothing fits with them.
Reduced fit(StackSource source, const Destination& destination, WriteOptions& options, std::uint64_t limit, Job& job) {
  canonicalize(source);
  const MeasureSize measure_size = [&](Reduced candidate) {
    return measure(finish(std::move(candidate), *destination.format, options, job.options.thread_frames), destination,
                   limit, job);
  };
  if (destination.format->has_events && drop_events_unless_they_fit(source, limit, measure_size))
    job.diagnostics.note(formatted("To fit {}: no requests, collections or other events.", format_size(limit)));
  // Our keys take some hundred bytes when all else is given up, so only a tiny limit can need a second try.
  constexpr std::uint64_t room_for_own_keys = 100'000;
  const bool may_retry = destination.format->has_own_keys && limit < room_for_own_keys;
  std::optional<StackSource> spare = may_retry ? std::optional(source) : std::nullopt;
  std::optional<Reduced> reduced = fit_to_size(std::move(source), limit, job.options.all_threads, measure_size);
  if (!reduced && spare) {
    options.own_keys = false;
    reduced = fit_to_size(std::move(*spare), limit, job.options.all_threads, measure_size);
  }
  if (!reduced) {
    throw Error(formatted("--max-size {} cannot be met, even with every stack and thread folded away. Raise it{}",
                          format_size(limit), destination.packing == Packing::none ? ", or compress the output" : ""));
  }
  if (!reduced->remark.empty()) job.diagnostics.note(formatted("To fit {}: {}.", format_size(limit), reduced->remark));
  if (!options.own_keys) job.diagnostics.note("It had no room to say what it is.");
  return std::move(*reduced);
}

}  // namespace

std::string_view program_version() { return TRACE2SPEEDSCOPE_VERSION; }

void adapt_to_format(StackSource& source, const OutputFormat& format, Diagnostics& diagnostics) {
  if (!format.has_modules) aggregate(source, Granularity::name);
  const Metric& metric = source.metrics.front();
  if (!format.has_fractions && metric.decimals > 0) {
    diagnostics.warn(formatted("{} holds whole numbers, so the weights are multiplied by {}", format.name,
                               format_count(static_cast<std::uint64_t>(power_of_ten(metric.decimals)))));
  }
  if (!format.has_units && metric.unit != Unit::nanoseconds) {
    diagnostics.warn(
        formatted("{} knows only time, so each unit of {} is drawn as a nanosecond", format.name, metric.name));
  }
}

void note_written(const Destination& destination, std::uint64_t size, Job& job) {
  if (destination.path == "-") {
    job.diagnostics.note(formatted("Wrote {} to standard output.", format_size(size)));
    return;
  }
  job.diagnostics.note(formatted("Wrote {} ({}). {}", destination.path, format_size(size), how_to_open(destination)));
}

void write_profile(Profile profile, const Destination& destination, Job& job, const Deliver& deliver) {
  const OutputFormat& format = *destination.format;
  const Options& options = job.options;
  if (!format.has_about && (!options.title.empty() || !options.notes.empty()))
    job.diagnostics.warn(formatted("{} has no room for --title or --note", format.name));
  reshape(profile, options.reshaping, format.usual_view, job.diagnostics);
  StackSource& source = profile.source;
  WriteOptions write_options = write_options_for(source, format, options);
  adapt_to_format(source, format, job.diagnostics);
  if (!shows_time(destination, options)) {
    for (Track& track : source.tracks) track.sum_per_stack();
    // A time window needs the requests in rows, which mean nothing without their timeline.
    if (source.metrics.front().role == MetricRole::latency && options.selection.has_window())
      write_options.all_threads = true;
  }
  Reduced reduced = options.max_size ? fit(std::move(source), destination, write_options, *options.max_size, job)
                                     : Reduced{std::move(source), {}};
  const Finished finished = finish(std::move(reduced), format, write_options, options.thread_frames);
  if (finished.samples_too_deep > 0) {
    job.diagnostics.warn(formatted("the middle of {} is replaced by {}: the viewer cannot load over {} frames",
                                   format_count(finished.samples_too_deep, "sample"), marker_name(Marker::too_deep),
                                   format_count(format.deepest)));
  }
  std::uint64_t plain_size = 0;
  const std::uint64_t size = deliver([&](Output& out) {
    write_finished(finished, format, out);
    plain_size = out.size();
  });
  note_written(destination, size, job);
  if (format.viewer == OutputFormat::Viewer::speedscope && !options.max_size && plain_size > comfortable_size) {
    job.diagnostics.note(formatted("At {} the viewer will be slow to open it; {}--max-size 10MB helps.",
                                   format_size(plain_size), write_options.all_threads ? "" : "--all-threads or "));
  }
}

void write_profile(Profile profile, const Destination& destination, OutputFile& file, Job& job) {
  write_profile(std::move(profile), destination, job,
                [&](const WriteContent& write_content) { return write_file(file, destination, job, write_content); });
}

}  // namespace t2s
