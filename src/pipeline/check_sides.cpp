#include "check_sides.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "command_words.hpp"
#include "cpu_shares.hpp"
#include "needs.hpp"
#include "readings.hpp"
#include "repetitions.hpp"
#include "shaping.hpp"
#include "trace2speedscope/analysis/raw_evidence.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/system.hpp"
#include "two_sides.hpp"

namespace t2s {
namespace {

CheckSides record_sides(Job& job) {
  constexpr std::uint32_t usual_repetitions = 5;
  const Options& options = job.options;
  const std::array commands{split_command_line(options.inputs[0]), split_command_line(options.inputs[1])};
  check_recorder_options(options);
  if (options.record.duration)
    job.diagnostics.warn("a run that --duration ends is as long as any other, however slow the program is");
  const Needs needs = needs_of_check(options);
  const OutputDiversion diversion;
  withhold_standard_input(job.diagnostics);
  const std::array<std::string, 2> names{"the old command", "the new command"};
  std::array<Repetitions, 2> sides;
  // In alternation, so that a machine whose speed drifts treats both alike.
  for (std::uint32_t round = 0; round < options.record.repetitions.value_or(usual_repetitions); ++round) {
    for (const std::size_t side : {0U, 1U}) {
      try {
        sides[side].record(commands[side], names[side], {temporary_folder(), recording_stem(commands[side], options)},
                           job, needs);
      } catch (const Error& error) {
        throw Error(formatted("there is no verdict, because of {}: {}", names[side], error.message()), error.kind());
      }
    }
  }
  if (sides[1].was_cut_short() && !sides[0].was_cut_short()) {
    throw Error("there is no verdict: the new command did not end within --duration, as the old one did",
                Error::Kind::command);
  }
  return {std::move(sides[0]).finish(names[0], options), std::move(sides[1]).finish(names[1], options), {}};
}

// A raw profile has no logical stacks and no inlined calls, so a trace beside it is read without them too.
CheckSides read_sides(Job& job) {
  const std::vector<std::string>& paths = job.options.inputs;
  Needs needs = needs_of_check(job.options);
  const bool can_be_raw = needs.readable && !needs.latency;
  std::array<Repetitions, 2> sides;
  std::array<bool, 2> was_readable{};
  const auto has_raw_profile = [&] { return can_be_raw && (sides[0].has_raw_profile() || sides[1].has_raw_profile()); };
  for (const std::size_t side : {0U, 1U}) {
    was_readable[side] = needs.readable;
    sides[side].read(paths[side], job, needs);
    if (has_raw_profile()) needs.readable = false;
  }
  for (const std::size_t side : {0U, 1U}) {
    if (!has_raw_profile() || !was_readable[side] || !sides[side].has_trace() || !can_read_again(paths[side])) continue;
    Job quiet{job.options, {}, job.progress};
    sides[side] = {};
    sides[side].read(paths[side], quiet, needs);
  }
  const auto name_of = [](const std::string& path) { return path == "-" ? "standard input" : path; };
  return {std::move(sides[0]).finish(name_of(paths[0]), job.options),
          std::move(sides[1]).finish(name_of(paths[1]), job.options),
          {}};
}

// A nettrace has no metric cpu. If that is wanted, its wall time is read, and settle_wall_time() makes CPU time of it.
CheckSides gather_sides(Job& job) {
  const bool wants_cpu = equal_any_case(job.options.metric, cpu_time().name);
  if (job.options.record.inputs_are_commands) {
    if (wants_cpu && !job.options.record.uses_perf) job.options.metric.clear();
    return record_sides(job);
  }
  const Diagnostics before = job.diagnostics;
  try {
    return read_sides(job);
  } catch (const Error& error) {
    const std::vector<std::string>& paths = job.options.inputs;
    if (!wants_cpu || error.kind() != Error::Kind::absent_metric || paths[0] == "-" || paths[1] == "-") throw;
  }
  job.diagnostics = before;
  job.options.metric.clear();
  return read_sides(job);
}

void require_one_metric(CheckSides& sides, const std::string& wanted) {
  std::vector<Metric>& old_metrics = sides.before.source.metrics;
  std::vector<Metric>& new_metrics = sides.after.source.metrics;
  // A side has none if its runs had no event of the kind that was asked for.
  if (old_metrics.empty() && new_metrics.empty()) old_metrics.push_back({.name = to_lower(wanted)});
  if (old_metrics.empty()) old_metrics = new_metrics;
  if (new_metrics.empty()) new_metrics = old_metrics;
  require_same_metric(sides.before, sides.after);
}

bool was_stored_without_waits(const Profile& profile) {
  const std::vector<AppliedOption>& applied = profile.source.about.options;
  return std::any_of(applied.begin(), applied.end(), [](const AppliedOption& it) { return it.option == "--no-waits"; });
}

// A thread that waits for work waits as long as the run lasts, and would drown the threads that do the work.
void settle_wall_time(CheckSides& sides, const std::string& metric, Options& options) {
  const bool wants_wall = equal_any_case(metric, wall_time().name);
  const bool lacks_waits = was_stored_without_waits(sides.before) || was_stored_without_waits(sides.after);
  if (wants_wall && !lacks_waits && !options.reshaping.no_waits) return;
  options.reshaping.no_waits = false;
  for (Profile* side : {&sides.before, &sides.after}) {
    drop_known_waits(side->source);
    if (side->source.tracks.empty())
      throw Error::in_file(side->name, "has nothing but waits, which count only with --metric wall");
  }
  if (wants_wall) {
    sides.remarks.emplace_back("Known waits are left out on both sides.");
    return;
  }
  if (knows_cpu_shares(sides.before.source) && knows_cpu_shares(sides.after.source)) {
    for (Profile* side : {&sides.before, &sides.after}) weigh_by_cpu_shares(side->source);
    sides.remarks.emplace_back("This is CPU time, spread over each thread's samples. --metric wall counts waits too.");
    return;
  }
  if (!metric.empty()) {
    throw Error::in_file(knows_cpu_shares(sides.before.source) ? sides.after.name : sides.before.name,
                         "does not say how much CPU time its threads used; `record --runs` keeps that");
  }
  sides.remarks.emplace_back(
      "This is wall time outside the known waits, which a busy machine stretches. With record --runs on both "
      "sides it would be CPU time.");
}

void warn_of_unlike_filters(const CheckSides& sides, Diagnostics& diagnostics) {
  const auto filters_of = [](const Profile& side) {
    std::set<std::string> filters;
    for (const AppliedOption& applied : side.source.about.options) {
      if (!applied.dropped.empty() && applied.option != "--no-waits") filters.insert(applied.option);
    }
    return filters.empty() ? "none" : join({filters.begin(), filters.end()}, " ");
  };
  const std::string before = filters_of(sides.before);
  const std::string after = filters_of(sides.after);
  if (before != after)
    diagnostics.warn(formatted("the sides may not hold the same work: the old one's filters are {}, the new one's {}",
                               before, after));
}

// The growth of a library's function cannot then be followed up to the application's code that called it.
void warn_of_missing_callers(StackSource source, Diagnostics& diagnostics) {
  const RawEvidence raw = gather_raw_evidence(source);
  if (raw.weight_without_callers <= raw.native_weight / 2) return;
  diagnostics.warn(
      formatted("{} of the new side's samples have no caller, so the culprit may be a library in place of the code "
                "that calls it. Record with --call-graph dwarf",
                format_share(raw.weight_without_callers, raw.native_weight)));
}

}  // namespace

CheckSides load_check_sides(Job& job) {
  const std::string metric = job.options.metric;
  CheckSides sides = gather_sides(job);
  require_one_metric(sides, metric);
  if (sides.before.source.metrics.front().role == MetricRole::wall) {
    settle_wall_time(sides, metric, job.options);
  } else if (metric != job.options.metric && sides.before.source.metrics.front().role != MetricRole::cpu) {
    throw Error::in_file(sides.before.name, formatted("has no metric '{}'", metric));
  }
  warn_of_missing_callers(sides.after.source, job.diagnostics);
  // A culprit is found by who calls whom, so the stacks keep their direction.
  Reshaping wanted = job.options.reshaping;
  wanted.invert = false;
  if (sides.before.source.view == View::readable || sides.after.source.view == View::readable) wanted.view.reset();
  for (Profile* side : {&sides.before, &sides.after}) {
    if (!side->source.tracks.empty()) reshape(*side, wanted, UsualView::readable, job.diagnostics);
  }
  require_one_metric(sides, metric);
  warn_of_unlike_filters(sides, job.diagnostics);
  return sides;
}

}  // namespace t2s
