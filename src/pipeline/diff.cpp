#include <algorithm>
#include <cmath>

#include "readings.hpp"
#include "shaping.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/diff.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/match_modules.hpp"
#include "trace2speedscope/transforms/reshape.hpp"
#include "trace2speedscope/writers/html.hpp"
#include "two_sides.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

// Two standard errors of the difference between two shares, where it is largest: at one half.
void warn_of_noise(const StackSource& before, const StackSource& after, Job& job) {
  const auto inverse_samples = [](const StackSource& source) {
    const std::uint64_t samples = std::max<std::uint64_t>(1, MetricView(source).total_samples());
    return source.sample_counts == SampleCounts::none ? 0.0 : 1 / static_cast<double>(samples);
  };
  constexpr double telling_points = 5;
  const double noise = 100 * std::sqrt(inverse_samples(before) + inverse_samples(after));
  if (noise <= job.options.report.fail_over.value_or(telling_points)) return;
  job.diagnostics.warn(
      formatted("too few samples to tell: a change of up to {:.1f} points can be chance. Record for longer",
                std::min(noise, 100.0)));
}

// Roots for processes would keep the two sides from sharing any stack, unless both have them and have one in common.
bool share_process_roots(const StackSource& before, const StackSource& after) {
  const std::set<std::string_view> old_names = process_names(before);
  const std::set<std::string_view> new_names = process_names(after);
  const auto is_old = [&](std::string_view name) { return old_names.contains(name); };
  return old_names.size() > 1 && new_names.size() > 1 && std::any_of(new_names.begin(), new_names.end(), is_old);
}

// The first `old_thread_count` threads are the old profile's.
struct BothSides {
  StackSource source;
  std::size_t old_thread_count = 0;
  About old_about;
  About new_about;
  bool process_roots = false;
};

// Logical stacks and inlined calls are found while a trace is read, and only the other side shows that they are needed.
void read_again_as_readable(Profile& profile, const std::string& path, Needs needs, Job& job) {
  if (needs.readable || reads_alike_in_both_views(profile, View::raw)) return;
  if (!can_read_again(path)) {
    job.diagnostics.warn("the other side is in the readable view; give --view readable to get all of it for " +
                         profile.name);
    return;
  }
  Job quiet{job.options, {}, job.progress};
  needs.readable = true;
  profile = load({path}, quiet, needs);
}

BothSides load_both(Job& job) {
  Needs needs = needs_of_sums(job.options);
  const bool follows_baseline = !job.options.reshaping.view;
  Profile before = load({job.options.inputs[0]}, job, needs);
  if (follows_baseline && before.source.view == View::readable) needs.readable = true;
  Profile after = load({job.options.inputs[1]}, job, needs);
  if (follows_baseline && after.source.view == View::readable)
    read_again_as_readable(before, job.options.inputs[0], needs, job);
  require_same_metric(before, after);
  // A baseline that was stored in the readable view has no raw names to compare.
  const bool has_readable = before.source.view == View::readable || after.source.view == View::readable;
  for (Profile* profile : {&before, &after})
    reshape(*profile, job.options.reshaping, has_readable ? UsualView::readable : UsualView::raw, job.diagnostics);
  require_same_metric(before, after);
  warn_of_noise(before.source, after.source, job);
  for (const auto& [old_name, new_name] : match_renamed_modules(before.source, after.source)) {
    job.diagnostics.note(formatted("The module {} is taken for {}, which has its functions.", old_name, new_name));
  }
  BothSides both{{},
                 before.source.threads.size(),
                 before.source.about,
                 after.source.about,
                 share_process_roots(before.source, after.source)};
  both.source = join_sides(std::move(before.source), std::move(after.source));
  return both;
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

Comparison picture_of_sides(BothSides both, const OutputFormat& format, Job& job) {
  StackSource& source = both.source;
  add_owner_frames(source, both.process_roots, job.options.thread_frames);
  adapt_to_format(source, format, job.diagnostics);
  limit_depth(source, format.deepest);
  canonicalize(source);
  return {std::move(source), both.old_thread_count};
}

void write_picture(const Comparison& picture, const DiffReport& report, const Destination& destination,
                   OutputFile& file, Job& job) {
  WriteOptions options{.title = job.options.title};
  if (options.title.empty())
    options.title = formatted("From {} to {}", name_without_folder(job.options.inputs[0]),
                              name_without_folder(job.options.inputs[1]));
  // The page has the damage from what each side says of itself.
  const std::vector<std::string> warnings = warnings_to_pass_on(job, WithDamage::no);
  const auto write_content = [&](Output& out) {
    if (destination.format->is_page()) return write_diff_page(report, picture, options.title, warnings, out);
    destination.format->write_difference(picture, options, out);
  };
  note_written(destination, write_file(file, destination, job, write_content), job);
}

}  // namespace

bool diff(Job& job) {
  const ReportOptions& wanted = job.options.report;
  std::optional<Destination> destination;
  std::optional<OutputFile> file;
  if (!job.options.output.empty()) {
    destination = choose_destination(job.options);
    if (destination->format->write_difference == nullptr && !destination->format->is_page())
      throw Error::usage("diff writes only .html, .svg and .folded files");
    file.emplace(destination->path);
  }
  BothSides both = load_both(job);
  std::optional<Comparison> picture;
  if (destination) picture = picture_of_sides(both, *destination->format, job);

  add_owner_frames(both.source, false, job.options.thread_frames);
  canonicalize(both.source);
  const Comparison comparison(std::move(both.source), both.old_thread_count);
  DiffReport report{comparison, both.old_about, both.new_about, comparison.changes(), {}};
  report.faults = passed_thresholds(comparison, report.rows, wanted);
  report.has_thresholds = wanted.fail_over || wanted.fail_total;
  if (picture && destination && file) write_picture(*picture, report, *destination, *file, job);
  for (const std::string& fault : report.faults) job.diagnostics.warn(fault);
  report.rows.resize(std::min(report.rows.size(), wanted.row_limit()));
  if (job.options.output != "-") print_report(job, [&](Output& out) { write_diff(report, wanted.style, out); });
  return report.faults.empty();
}

}  // namespace t2s
