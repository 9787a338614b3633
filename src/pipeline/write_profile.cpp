#include "write_profile.hpp"

#include <optional>
#include <utility>

#include "make_page.hpp"
#include "page_bounds.hpp"
#include "page_budget.hpp"
#include "readings.hpp"
#include "shaping.hpp"
#include "size_budget.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/reshape.hpp"
#include "trace2speedscope/transforms/waiting_threads.hpp"

namespace t2s {
namespace {

// speedscope's users report crashes from about 65 MB.
constexpr std::uint64_t comfortable_size = 50'000'000;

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
  finished.options.timelines = reduced.timelines;
  const bool process_roots = options.all_threads && process_names(source).size() > 1;
  add_owner_frames(source, process_roots, thread_frames);
  finished.samples_too_deep = limit_depth(source, format.deepest);
  if (format.lines == OutputFormat::Lines::hidden && source.frames.has_lines()) {
    canonicalize(finished.hidden_lines.emplace(source));
    aggregate(source, Granularity::function);
  }
  const bool has_changed =
      process_roots || thread_frames != ThreadFrames::none || finished.samples_too_deep > 0 || finished.hidden_lines;
  if (has_changed || !reduced.is_canonical) canonicalize(source);
  validate_after("finishing", source);
  return finished;
}

void write_finished(const Finished& finished, const OutputFormat& format, Output& out) {
  WriteOptions options = finished.options;
  std::optional<MetricView> lines;
  if (finished.hidden_lines) options.lines = &lines.emplace(*finished.hidden_lines);
  format.write(MetricView(finished.source), options, out);
}

// Stops as soon as it passes `most` bytes. `kept` gets the bytes, unless it is null.
std::uint64_t measure(const WriteContent& write_content, const Destination& destination, std::uint64_t most,
                      const Job& job, std::string* kept = nullptr) {
  struct OverLimit {};
  std::uint64_t size = 0;
  const auto count = [&](std::string_view bytes) {
    size += bytes.size();
    if (job.progress) job.progress("Fitting", size, most);
    if (size > most) throw OverLimit{};
    if (kept != nullptr) kept->append(bytes);
  };
  try {
    emit(destination, job.options.jobs, write_content, count);
  } catch (const OverLimit&) {
    return UINT64_MAX;
  }
  return size;
}

// A size that is somewhat too large still tells the search where to look next.
std::uint64_t worth_measuring(std::uint64_t limit) { return limit + std::min(limit, UINT64_MAX - limit); }

// Measures the candidates for a size limit. The last that fits is the one to write, so its bytes are kept.
class Fitting {
 public:
  Fitting(const Destination& destination, std::uint64_t limit, Job& job)
      : destination_(destination), limit_(limit), job_(job) {}

  std::uint64_t size_of(Reduced candidate, const WriteOptions& options, std::uint64_t most) {
    constexpr std::uint64_t most_kept_bytes = 128 * limits::mebibyte;
    const bool keeps_bytes = limit_ <= most_kept_bytes;
    const OutputFormat& format = *destination_.format;
    const Finished finished = finish(std::move(candidate), format, options, job_.options.thread_frames);
    std::string bytes;
    const std::uint64_t size = measure([&](Output& out) { write_finished(finished, format, out); }, destination_, most,
                                       job_, keeps_bytes ? &bytes : nullptr);
    if (size > limit_) return size;
    if (keeps_bytes) kept_bytes_ = std::move(bytes);
    samples_too_deep_ = finished.samples_too_deep;
    return size;
  }

  // Returns false if no bytes were kept.
  [[nodiscard]] bool deliver_kept(const Deliver& deliver) const {
    if (!kept_bytes_) return false;
    warn_of_deep_stacks(samples_too_deep_, *destination_.format, job_.diagnostics);
    const Destination as_it_is{destination_.path, destination_.format, Packing::none};
    note_written(destination_, deliver(as_it_is, [&](Output& out) { out << *kept_bytes_; }), job_);
    return true;
  }

 private:
  const Destination& destination_;
  std::uint64_t limit_;
  Job& job_;
  std::optional<std::string> kept_bytes_;
  std::uint64_t samples_too_deep_ = 0;
};

Error cannot_fit(std::uint64_t limit, const Destination& destination) {
  return Error(formatted("--max-size {} cannot be met, even with every stack and thread folded away. Raise it{}",
                         format_size(limit), destination.packing == Packing::none ? ", or compress the output" : ""));
}

// Turns off `options.own_keys` if nothing fits with them.
Reduced fit(StackSource source, const Destination& destination, WriteOptions& options, std::uint64_t limit,
            Fitting& fitting, Job& job) {
  if (fitting.size_of({source, {}}, options, limit) <= limit) return {std::move(source), {}};
  const OutputFormat& format = *destination.format;
  const MeasureSize measure_size = [&](Reduced candidate) {
    return fitting.size_of(std::move(candidate), options, worth_measuring(limit));
  };
  const SizeBudget budget{.limit = limit,
                          .measure = measure_size,
                          .sums_threads = job.options.all_threads,
                          .has_events = format.has_events,
                          .has_sample_lists = format.has_sample_lists};
  // Our keys take some hundred bytes when all else is given up, so only a tiny limit can need a second try.
  constexpr std::uint64_t room_for_own_keys = 100'000;
  const bool may_retry = (format.has_own_keys || format.has_findings) && limit < room_for_own_keys;
  std::optional<StackSource> spare = may_retry ? std::optional(source) : std::nullopt;
  std::optional<Reduced> reduced = fit_to_size(std::move(source), budget);
  if (!reduced && spare) {
    options.own_keys = false;
    Reduced whole{std::move(*spare), {}};
    reduced = measure_size(whole) <= limit ? std::move(whole) : fit_to_size(std::move(whole.source), budget);
  }
  if (!reduced) throw cannot_fit(limit, destination);
  if (!reduced->remark.empty()) job.diagnostics.note(formatted("To fit {}: {}.", format_size(limit), reduced->remark));
  if (!options.own_keys)
    job.diagnostics.note(format.has_findings ? "It had no room for its findings, zoom and search."
                                             : "It had no room to say what it is.");
  return std::move(*reduced);
}

void write_as_page(Profile profile, const Destination& destination, Job& job, const Deliver& deliver) {
  Page page = make_page(std::move(profile), *destination.format, job);
  keep_page_quick(page, {}, job.diagnostics);
  if (const std::optional<std::uint64_t> limit = job.options.max_size) {
    const auto measure_page = [&](const Page& candidate) {
      return measure([&](Output& out) { write_page(candidate, out); }, destination, worth_measuring(*limit), job);
    };
    std::optional<Page> fitted = fit_page_to_size(std::move(page), *limit, measure_page, job.diagnostics);
    if (!fitted) throw cannot_fit(*limit, destination);
    page = std::move(*fitted);
  }
  note_written(destination, deliver(destination, [&](Output& out) { write_page(page, out); }), job);
}

// What a still picture says above its graph.
struct PictureContext {
  Weight waiting = 0;
  std::vector<std::string> findings;
};

// Leaves the chosen metric, reshaped and without lines.
PictureContext reshape_with_context(Profile& profile, Job& job) {
  Profile chosen = with_one_metric(profile, MetricId{});
  std::optional<Profile> whole = std::exchange(profile, std::move(chosen));
  reshape(profile, reshaping_for_picture(job.options.reshaping), UsualView::readable, job.diagnostics);
  PictureContext context{take_waits_back(profile.source), {}};
  aggregate(profile.source, Granularity::function);
  if (view_read_for(*whole, job.options) == View::raw) whole = read_for_other_view(*whole, job);
  const std::optional<Report> report = whole ? findings_for_picture(std::move(*whole), job.options) : std::nullopt;
  if (!report) return context;
  for (const Finding& finding : report->findings)
    context.findings.push_back(formatted("{}, {:.0f}%: {}", name_of(finding.kind), 100 * finding.share, finding.text));
  return context;
}

}  // namespace

std::string_view program_version() { return TRACE2SPEEDSCOPE_VERSION; }

std::string name_applications(const StackSource& source) {
  std::vector<std::string> processes;
  for (const ProcessAmount& entry : process_amounts(MetricView(source))) {
    if (source.about.repetitions > 1 && !entry.process.name.empty())
      return formatted("{}, {} runs", entry.process.name, source.about.repetitions);
    const std::string& command_line = entry.process.command_line;
    if (!entry.process.label().empty())
      processes.push_back(entry.process.label() + (command_line.empty() ? "" : ": ") + command_line);
  }
  return list_some(processes, 3);
}

std::string title_of(const StackSource& source) {
  if (!source.about.title.empty()) return source.about.title;
  const std::string applications = name_applications(source);
  return applications.empty() ? "Profile" : applications;
}

void warn_of_deep_stacks(std::uint64_t samples, const OutputFormat& format, Diagnostics& diagnostics) {
  if (samples == 0) return;
  diagnostics.warn(formatted("the middle of {} is replaced by {}: the viewer cannot load over {} frames",
                             format_count(samples, "sample"), marker_name(Marker::too_deep),
                             format_count(format.deepest)));
}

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
  if (format.is_page()) return write_as_page(std::move(profile), destination, job, deliver);
  if (!options.sources.empty()) job.diagnostics.warn("--sources has no effect: only an HTML page shows source text");
  PictureContext context;
  if (format.has_findings) {
    context = reshape_with_context(profile, job);
  } else {
    reshape(profile, options.reshaping, format.usual_view, job.diagnostics);
  }
  StackSource& source = profile.source;
  WriteOptions write_options = write_options_for(source, format, options);
  write_options.waiting = context.waiting;
  write_options.findings = std::move(context.findings);
  adapt_to_format(source, format, job.diagnostics);
  if (!shows_time(destination, options)) {
    for (Track& track : source.tracks) track.sum_per_stack();
    // A time window needs the requests in rows, which mean nothing without their timeline.
    if (source.metrics.front().role == MetricRole::latency && options.selection.has_window())
      write_options.all_threads = true;
  }
  Reduced reduced{std::move(source), {}};
  if (options.max_size) {
    Fitting fitting(destination, *options.max_size, job);
    reduced = fit(std::move(reduced.source), destination, write_options, *options.max_size, fitting, job);
    if (fitting.deliver_kept(deliver)) return;
  }
  const Finished finished = finish(std::move(reduced), format, write_options, options.thread_frames);
  warn_of_deep_stacks(finished.samples_too_deep, format, job.diagnostics);
  std::uint64_t plain_size = 0;
  const std::uint64_t size = deliver(destination, [&](Output& out) {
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
                [&](const Destination& target, const WriteContent& write_content) {
                  return write_file(file, target, job, write_content);
                });
}

}  // namespace t2s
