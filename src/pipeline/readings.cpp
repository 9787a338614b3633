#include "readings.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "needs.hpp"
#include "shaping.hpp"
#include "trace2speedscope/analysis/delays.hpp"
#include "trace2speedscope/base/error.hpp"

namespace t2s {
namespace {

// The findings rest on whole stacks with their waits, so only the options that select and name have a say.
Reshaping reshaping_for_report(const Reshaping& typed) {
  Reshaping wanted = typed;
  wanted.view = View::readable;
  wanted.raw_names = typed.view == View::raw;
  wanted.grouping = {};
  wanted.no_waits = wanted.invert = wanted.count_samples = wanted.collapse_recursion = false;
  wanted.min_percent = 0;
  return wanted;
}

}  // namespace

bool can_read_again(const std::string& path) {
  return path != "-" && (path_kind(path) == PathKind::file || path_kind(path) == PathKind::folder);
}

bool reads_alike_in_both_views(const Profile& profile, View read_for) {
  if (profile.may_have_dotnet_events()) return false;
  if (profile.came_from("pprof") && profile.takes_symbols) return false;
  // Only a reading for the readable view finds out whether perf's binaries are at hand.
  return !profile.came_from("perf") || (read_for == View::readable && !profile.takes_symbols && !profile.takes_lines);
}

View view_read_for(const Profile& profile, const Options& options) {
  const bool has_no_raw_view =
      profile.source.view == View::readable || profile.source.metrics.front().role == MetricRole::latency;
  return has_no_raw_view ? View::readable : options.reshaping.view.value_or(View::readable);
}

std::optional<Profile> read_for_other_view(const Profile& profile, Job& job) {
  if (profile.source.view == View::readable) return std::nullopt;
  const View read_for = view_read_for(profile, job.options);
  if (reads_alike_in_both_views(profile, read_for)) return profile;
  // The recordings of several runs are gone by now.
  if (job.options.record.repetitions || !std::all_of(profile.paths.begin(), profile.paths.end(), can_read_again))
    return std::nullopt;

  Job quiet{job.options, {}, job.progress};
  quiet.options.reshaping.view = read_for == View::raw ? View::readable : View::raw;
  if (profile.source.metrics.front().role == MetricRole::latency) quiet.options.metric.clear();
  try {
    Profile other = load(profile.paths, quiet, needs_of_findings(quiet.options), true);
    // A temporary file has no name worth showing.
    other.source.about.inputs = profile.source.about.inputs;
    return other;
  } catch (const Error&) {
    // A selection may leave only latency, which the raw view does not have.
    return std::nullopt;
  }
}

Report diagnose(Profile profile, const Options& options, Diagnostics& diagnostics) {
  StackSource& source = profile.source;
  forget_cpu_times_of_a_part(source, options);
  const RawEvidence raw = gather_raw_evidence(source);
  if (!source.tracks.empty())
    reshape(profile, reshaping_for_report(options.reshaping), UsualView::readable, diagnostics);
  source.events.sort();
  return measures_delays(source) ? make_delay_report(source, raw) : make_report(source, raw);
}

std::optional<Report> findings_for_picture(Profile profile, Options options) {
  options.reshaping.view = View::readable;
  Diagnostics unheard;
  try {
    return diagnose(std::move(profile), options, unheard);
  } catch (const Error&) {
    // A pattern can match in the raw view and not in the readable one, and the picture is still worth having.
    return std::nullopt;
  }
}

Reshaping reshaping_for_picture(const Reshaping& typed) {
  Reshaping wanted = typed;
  wanted.waits_apart = true;
  wanted.merges_lines = goes_by_functions(typed);
  return wanted;
}

Profile with_one_metric(Profile& profile, MetricId metric) {
  std::vector<Track> tracks = std::exchange(profile.source.tracks, {});
  Profile copy = profile;
  std::copy_if(tracks.begin(), tracks.end(), std::back_inserter(copy.source.tracks),
               [&](const Track& track) { return track.metric == metric; });
  profile.source.tracks = std::move(tracks);
  put_metric_first(copy.source, metric);
  drop_other_metrics(copy.source);
  return copy;
}

}  // namespace t2s
