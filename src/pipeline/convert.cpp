#include "convert.hpp"

#include <utility>

#include "shaping.hpp"
#include "size_budget.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/commands.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// speedscope's users report crashes from about 65 MB.
constexpr std::uint64_t comfortable_size = 50'000'000;

class ProfileWriter {
 public:
  ProfileWriter(const Destination& destination, Job& job, const StackSource& source)
      : destination_(destination), format_(*destination.format), job_(job) {
    options_.all_threads = job.options.all_threads || format_.shows == OutputFormat::Shows::sums;
    options_.jobs = job.options.jobs;
    options_.title = title_of(source);
    options_.exporter = formatted("trace2speedscope {}", program_version());
    if (job.options.selection.has_window()) options_.origin = job.options.selection.windows().front().first;
  }

  void write(StackSource source, const Deliver& deliver) {
    adapt_to_format(source, format_, job_.diagnostics);
    if (detail_for(destination_, job_.options) == Detail::totals) {
      for (Track& track : source.tracks) track.sum_per_stack();
    }
    Reduced reduced{std::move(source), {}};
    if (const auto limit = job_.options.max_size) {
      canonicalize(reduced.source);
      reduced = fit_to_size(std::move(reduced.source), *limit,
                            [&](Reduced candidate) { return measure(std::move(candidate), *limit); });
      if (!reduced.remark.empty())
        job_.diagnostics.note(formatted("To fit {}: {}.", format_size(*limit), reduced.remark));
    }
    if (const std::uint64_t shortened = finish(reduced); shortened > 0) {
      job_.diagnostics.warn(formatted("the middle of {} is replaced by {}: the viewer cannot load over {} frames",
                                      format_count(shortened, "sample"), markers::too_deep,
                                      format_count(format_.deepest)));
    }
    const std::uint64_t size = deliver(speller(reduced.source));
    note_written(destination_, size, job_);
    if (format_.opens_in_speedscope && !job_.options.max_size && plain_size_ > comfortable_size) {
      job_.diagnostics.note(
          formatted("At {} the viewer will be slow to open it; --all-threads or --max-size 10MB helps.",
                    format_size(plain_size_)));
    }
  }

 private:
  // Returns how many samples were too deep.
  std::uint64_t finish(Reduced& reduced) {
    options_.remark = reduced.remark;
    add_owner_frames(reduced.source, options_.all_threads, job_.options.thread_frames);
    const std::uint64_t shortened = limit_depth(reduced.source, format_.deepest);
    canonicalize(reduced.source);
    return shortened;
  }

  Spell speller(const StackSource& source) {
    return [this, &source](Output& out) {
      format_.write(source, options_, out);
      plain_size_ = out.size();
    };
  }

  std::uint64_t measure(Reduced candidate, std::uint64_t limit) {
    struct OverLimit {};
    finish(candidate);
    std::uint64_t size = 0;
    try {
      emit(destination_, job_.options.jobs, speller(candidate.source), [&](std::string_view bytes) {
        size += bytes.size();
        if (job_.progress) job_.progress("Fitting", size, limit);
        if (size > limit) throw OverLimit{};
      });
    } catch (const OverLimit&) {
      return UINT64_MAX;
    }
    return size;
  }

  const Destination& destination_;
  const OutputFormat& format_;
  Job& job_;
  WriteOptions options_;
  std::uint64_t plain_size_ = 0;
};

}  // namespace

std::string_view program_version() { return TRACE2SPEEDSCOPE_VERSION; }

Detail detail_for(const Destination& destination, const Options& options) {
  return destination.format->shows == OutputFormat::Shows::timelines && !options.all_threads ? Detail::runs
                                                                                             : Detail::totals;
}

std::string title_of(const StackSource& source) {
  std::vector<std::string> processes;
  for (const ProcessAmount& entry : process_amounts(source, MetricId{})) {
    const std::string& command_line = entry.process.command_line;
    if (!entry.process.label().empty())
      processes.push_back(entry.process.label() + (command_line.empty() ? "" : ": ") + command_line);
  }
  return processes.empty() ? "Profile" : list_some(processes, 3);
}

void adapt_to_format(StackSource& source, const OutputFormat& format, Diagnostics& diagnostics) {
  const Metric& metric = source.metrics.front();
  if (!format.has_modules) {
    rename_frames(source, [](const Frame& frame, std::string&) { return Frame{frame.name, {}, {}, frame.kind}; });
  }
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
  reshape(profile, job);
  ProfileWriter writer(destination, job, profile.source);
  writer.write(std::move(profile.source), deliver);
}

void write_profile(Profile profile, const Destination& destination, OutputFile& file, Job& job) {
  write_profile(std::move(profile), destination, job,
                [&](const Spell& spell) { return write_file(file, destination, job, spell); });
}

std::string convert(Job& job) {
  const Destination destination = choose_destination(job.options);
  // An input that cannot be opened is the first thing to hear of, and an output that cannot be written the second.
  for (const std::string& input : job.options.inputs) {
    if (input != "-" && path_kind(input) != PathKind::other) File::open(input);
  }
  OutputFile file(destination.path);
  write_profile(load(job.options.inputs, job, detail_for(destination, job.options)), destination, file, job);
  return destination.path;
}

}  // namespace t2s
