#include <algorithm>
#include <cmath>

#include "convert.hpp"
#include "shaping.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/pipeline/commands.hpp"
#include "trace2speedscope/transforms/match_modules.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

void require_same_metric(const Profile& before, const Profile& after) {
  const Metric& old_metric = before.source.metrics.front();
  const Metric& new_metric = after.source.metrics.front();
  if (old_metric.name == new_metric.name && old_metric.unit == new_metric.unit) return;
  throw Error(formatted("{} measures {} ({}) and {} measures {} ({}); different metrics cannot be compared",
                        before.name, old_metric.name, old_metric.unit_name(), after.name, new_metric.name,
                        new_metric.unit_name()));
}

// Two standard errors of the difference between two shares, where it is largest: at one half.
void warn_of_noise(const StackSource& before, const StackSource& after, Job& job) {
  const auto inverse_samples = [](const StackSource& source) {
    return source.counts_samples ? 1 / static_cast<double>(source.total_samples()) : 0.0;
  };
  constexpr double telling_points = 5;
  const double noise = 100 * std::sqrt(inverse_samples(before) + inverse_samples(after));
  if (noise <= job.options.report.fail_over.value_or(telling_points)) return;
  job.diagnostics.warn(
      formatted("too few samples to tell: a change of up to {:.1f} points can be chance. Record for longer",
                std::min(noise, 100.0)));
}

Comparison compare(Job& job, bool process_roots) {
  Profile before = load({job.options.inputs[0]}, job, Detail::totals);
  Profile after = load({job.options.inputs[1]}, job, Detail::totals);
  require_same_metric(before, after);
  for (Profile* profile : {&before, &after}) {
    reshape(*profile, job);
    add_owner_frames(profile->source, process_roots, job.options.thread_frames);
  }
  require_same_metric(before, after);
  warn_of_noise(before.source, after.source, job);
  for (const auto& [old_name, new_name] : match_renamed_modules(before.source, after.source)) {
    job.diagnostics.note(formatted("The module {} is taken for {}, which has its functions.", old_name, new_name));
  }

  const std::size_t old_thread_count = before.source.threads.size();
  append_source(before.source, std::move(after.source));
  // A function is its name and module, whatever kind each input took it for.
  rename_frames(before.source, [](const Frame& frame, std::string&) { return frame; });
  canonicalize(before.source);
  return {std::move(before.source), old_thread_count};
}

std::vector<std::string> passed_thresholds(const Comparison& comparison, const std::vector<FunctionChange>& changes,
                                           const ReportOptions& wanted) {
  const Metric& metric = comparison.source.metrics.front();
  std::vector<std::string> faults;
  const auto grown = std::find_if(changes.begin(), changes.end(), [&](const FunctionChange& change) {
    return wanted.fail_over && change.points > *wanted.fail_over;
  });
  if (grown != changes.end()) {
    const bool others_shrank = grown->after.self - grown->before.self <= grown->before.self / 20;
    faults.push_back(
        formatted("the self share of {} grew by {:.1f} points, which is over --fail-over {}. It went from {} to {}{}",
                  comparison.source.frames[grown->frame].name, grown->points, wanted.fail_over.value_or(0),
                  metric.format(grown->before.self), metric.format(grown->after.self),
                  others_shrank ? ", so other work may have got faster" : ""));
  }
  const double growth = percent_of(comparison.new_total - comparison.old_total, comparison.old_total);
  if (wanted.fail_total && growth > *wanted.fail_total)
    faults.push_back(formatted("the total grew by {:.1f}%, which is over --fail-total {}", growth, *wanted.fail_total));
  return faults;
}

void write_picture(const Comparison& comparison, const Destination& destination, OutputFile& file, Job& job) {
  StackSource source = comparison.source;
  adapt_to_format(source, *destination.format, job.diagnostics);
  limit_depth(source, destination.format->deepest);
  canonicalize(source);
  const Comparison shown(std::move(source), comparison.old_thread_count);
  WriteOptions options;
  options.title = formatted("From {} to {}", file_name_of(job.options.inputs[0]), file_name_of(job.options.inputs[1]));
  const auto spell = [&](Output& out) { destination.format->write_difference(shown, options, out); };
  note_written(destination, write_file(file, destination, job, spell), job);
}

}  // namespace

bool diff(Job& job) {
  const ReportOptions& wanted = job.options.report;
  std::optional<Destination> destination;
  std::optional<OutputFile> file;
  if (!job.options.output.empty()) {
    destination = choose_destination(job.options);
    if (destination->format->write_difference == nullptr) throw Error::usage("diff writes only .svg and .folded files");
    file.emplace(destination->path);
  }
  const Comparison comparison = compare(job, destination.has_value());
  std::vector<FunctionChange> changes = comparison.changes();
  const std::vector<std::string> faults = passed_thresholds(comparison, changes, wanted);
  for (const std::string& fault : faults) job.diagnostics.warn(fault);
  if (destination && file) write_picture(comparison, *destination, *file, job);
  changes.resize(std::min(changes.size(), wanted.row_limit()));
  if (job.options.output == "-") return faults.empty();
  print_report(job, [&](Output& out) {
    write_diff(comparison, changes, wanted.style, out);
    write_verdict(faults, wanted.style, out);
  });
  return faults.empty();
}

}  // namespace t2s
