#include "repetitions.hpp"

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "cpu_shares.hpp"
#include "folder_input.hpp"
#include "metric_choice.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/transforms/append.hpp"
#include "unsampled_cpu.hpp"

namespace t2s {
namespace {

// A run in which no such event happened counts as zero.
bool is_event_metric(std::string_view metric) {
  return equal_any_case(metric, "alloc") || equal_any_case(metric, "exceptions") ||
         equal_any_case(metric, "contention");
}

}  // namespace

void Repetitions::add(Profile profile) {
  StackSource& source = profile.source;
  if (const int status = source.about.failed_status; status != 0) {
    throw Error(formatted("{}: there is no verdict, since its command failed with status {}", profile.name, status),
                Error::Kind::command);
  }
  const bool is_stored = profile.came_from("speedscope") || profile.came_from("folded");
  has_raw_profile_ = has_raw_profile_ || (is_stored && source.view == View::raw);
  has_trace_ = has_trace_ || !is_stored;
  for (Process& process : source.processes)
    process.repetition = count_ + (source.about.repetitions == 0 ? 0 : process.repetition);
  count_ += std::max(1U, source.about.repetitions);
  if (count_ > limits::repetitions)
    throw Error::in_file(profile.name, formatted("makes more runs than the limit of {}", limits::repetitions));
  if (!sum_) {
    sum_ = std::move(profile);
    return;
  }
  const Metric& first = sum_->source.metrics.front();
  const Metric& next = source.metrics.front();
  if (!is_same_metric(first, next)) {
    throw Error::in_file(
        profile.name, formatted("measures {} ({}) and the run before it {} ({}); choose one with --metric", next.name,
                                next.unit_name(), first.name, first.unit_name()));
  }
  for (const std::string& format : profile.formats) {
    if (!sum_->came_from(format)) sum_->formats.push_back(format);
  }
  append_source(sum_->source, std::move(source));
}

std::vector<std::string> Repetitions::read_file(const std::string& path, const std::string& name, Job& job,
                                                const Needs& needs) {
  Loader loader(job, needs);
  std::vector<std::string> parts = loader.add(path, name);
  add(loader.finish());
  return parts;
}

void Repetitions::read_folder(const std::string& folder, Job& job, const Needs& needs) {
  std::set<std::string> parts;
  for (const std::string& path : traces_in_folder(folder, job)) {
    if (parts.contains(file_name_of(path))) continue;
    for (std::string& part : read_file(path, path, job, needs)) parts.insert(std::move(part));
  }
}

void Repetitions::read(const std::string& path, Job& job, const Needs& needs) {
  if (is_folder_input(path)) return read_folder(path, job, needs);
  read_file(path, path == "-" ? "standard input" : path, job, needs);
}

void Repetitions::record(const std::vector<std::string>& command, const std::string& name, const TracePlace& place,
                         Job& job, const Needs& needs) {
  const RecordedTrace recorded = record_once(command, place, job);
  TraceFile& trace = *recorded.file;
  // What such a run did is not the work that the others did.
  if (const std::optional<int> status = recorded.outcome.failed_status) {
    trace.discard();
    throw Error(formatted("{} failed with status {} in run {}", command.front(), *status, count_ + 1),
                Error::Kind::command);
  }
  if (recorded.outcome.interrupted) {
    trace.discard();
    throw Error(formatted("stopped by a signal in run {}", count_ + 1));
  }
  try {
    try {
      Loader loader(job, needs);
      loader.add(trace.path(), formatted("run {} of {}", count_ + 1, name));
      Profile profile = loader.finish();
      warn_of_unsampled_cpu_time(profile.source, recorded.outcome, job);
      add_unsampled_cpu_time(profile.source, recorded.outcome, job.options);
      add(std::move(profile));
    } catch (const Error& error) {
      // A damaged recording may have lost the very events that were wanted.
      const bool had_none = error.kind() == Error::Kind::absent_metric && job.diagnostics.first_damage() == nullptr &&
                            is_event_metric(job.options.metric);
      if (!had_none) throw;
      job.diagnostics.set_file({});
      ++count_;
    }
  } catch (const std::exception&) {
    fail_recording(trace, job.options.metric, job.diagnostics);
  }
  trace.discard();
  was_cut_short_ = was_cut_short_ || recorded.outcome.was_ended;
  job.diagnostics.drop_repeated_remarks();
}

Profile Repetitions::finish(const std::string& name, const Options& options) && {
  Profile profile = sum_ ? std::move(*sum_) : Profile();
  profile.name = name;
  profile.source.about.repetitions = count_;
  try {
    check_total_weights(profile.source);
  } catch (Error& error) {
    error.name_file(name);
    throw;
  }
  // The system counts CPU time over the whole recording, which says nothing of a window.
  if (!options.selection.has_window()) find_cpu_shares(profile.source);
  return profile;
}

void withhold_standard_input(Diagnostics& diagnostics) {
  if (path_kind("/dev/stdin") == PathKind::file)
    diagnostics.warn("repeated runs get no standard input; to give each a file, use sh -c 'COMMAND <FILE'");
  if (std::freopen(null_device().c_str(), "r", stdin) == nullptr) throw Error("cannot replace standard input");
}

void check_repetition_options(const Options& options) {
  if (options.record.pid) throw Error::usage("--runs goes with -- COMMAND, and not with -p");
  if (!options.record.keep_trace.empty())
    throw Error::usage("--keep-trace keeps one recording, and cannot go with --runs");
}

}  // namespace t2s
