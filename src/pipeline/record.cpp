// Records to a file first and converts afterwards, so that no failure of the conversion can cost the recording.
#include "trace2speedscope/pipeline/record.hpp"

#include "recording.hpp"
#include "repetitions.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/record/attach.hpp"
#include "unsampled_cpu.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

void check_usage(const Options& options) {
  const RecordOptions& wanted = options.record;
  if (wanted.pid.has_value() == !wanted.command.empty()) throw Error::usage("record needs either -p PID or -- COMMAND");
  if (!wanted.command.empty() && (options.output == "-" || options.output == "/dev/stdout")) {
    throw Error::usage("-o - cannot go with a command, which keeps standard output for itself");
  }
  if (wanted.repetitions) check_repetition_options(options);
  check_recorder_options(options);
}

// The trace replaces whatever file --keep-trace names, so that file must not be one that this command needs.
void check_keep_trace(const Options& options, const std::string& output) {
  const RecordOptions& wanted = options.record;
  if (wanted.keep_trace.empty()) return;
  if (wanted.keep_trace == "-" || path_kind(wanted.keep_trace) == PathKind::other)
    throw Error::usage("--keep-trace needs a file");
  if (resolved_path(wanted.keep_trace) == resolved_path(output) || is_same_file(wanted.keep_trace, output))
    throw Error::usage("--keep-trace and -o name the same file");
  if (is_same_file(wanted.keep_trace, options.config)) throw Error::usage("--keep-trace names the config file");
  for (const std::string& word : wanted.command) {
    if (is_same_file(wanted.keep_trace, word))
      throw Error::usage(formatted("--keep-trace would replace {}, which the command uses", word));
  }
}

// Recordings of one program that start in the same second must not replace each other.
Destination unused_destination(const Options& options, const std::string& stem, std::optional<NameClaim>& claim) {
  if (!options.output.empty()) return choose_destination(options, stem);
  for (int number = 1;; ++number) {
    Destination destination = choose_destination(options, number == 1 ? stem : formatted("{}_{}", stem, number));
    if (!claim.emplace(".", destination.path).held_by_another() && path_kind(destination.path) == PathKind::missing)
      return destination;
  }
}

// A baseline is for `check`, which needs no time order, and is small without it.
Profile record_repeatedly(const TracePlace& place, const Destination& destination, Job& job) {
  job.options.all_threads = true;
  const RecordOptions& wanted = job.options.record;
  const std::uint32_t count = wanted.repetitions.value_or(1);
  if (!destination.format->has_own_keys)
    job.diagnostics.warn(
        formatted("{} holds only the sum of the runs; `check` needs speedscope", destination.format->name));
  if (count > 1) withhold_standard_input(job.diagnostics);
  Repetitions repetitions;
  for (std::uint32_t done = 0; done < count; ++done)
    repetitions.record(wanted.command, wanted.command.front(), place, job, needs_of(destination, job.options));
  if (!repetitions.has_samples())
    throw Error(formatted("no run gave a sample of {}, so there is no profile to write", job.options.metric));
  return std::move(repetitions).finish(format_count(count, "run"), job.options);
}

}  // namespace

Recorded record_profile(Job& job) {
  const RecordOptions& wanted = job.options.record;
  check_usage(job.options);
  const std::string stem = recording_stem(wanted.command, job.options);
  std::optional<NameClaim> claim;
  const Destination destination = unused_destination(job.options, stem, claim);
  check_keep_trace(job.options, destination.path);
  OutputFile file(destination.path);

  const bool to_device = destination.path == "-" || path_kind(destination.path) == PathKind::other;
  const TracePlace place{to_device ? temporary_folder() : folder_of(destination.path), stem, wanted.keep_trace};
  if (wanted.repetitions) {
    write_profile(record_repeatedly(place, destination, job), destination, file, job);
    return {destination.path};
  }
  const RecordedTrace recorded = record_once(wanted.command, place, job);
  TraceFile& trace = *recorded.file;
  const record::Outcome& outcome = recorded.outcome;
  try {
    if (outcome.failed_status)
      job.diagnostics.warn(formatted("{} failed with status {}", wanted.command.front(), *outcome.failed_status));
    Loader loader(job, needs_of(destination, job.options));
    loader.add(trace.path(), wanted.keep_trace.empty() ? "the recording" : wanted.keep_trace);
    Profile profile = loader.finish();
    profile.source.about.failed_status = outcome.failed_status.value_or(0);
    warn_of_unsampled_cpu_time(profile.source, outcome, job);
    write_profile(std::move(profile), destination, file, job);
  } catch (const std::exception&) {
    fail_recording(trace, job.options.metric, job.diagnostics);
  }
  trace.discard();
  if (wanted.children && !wanted.uses_perf && !wanted.keep_trace.empty() &&
      !to_lower(wanted.keep_trace).ends_with(".zip"))
    job.diagnostics.note(formatted("{} is a zip archive, with a nettrace for each process.", wanted.keep_trace));
  return {destination.path, outcome.failed_status.has_value()};
}

void list_processes(Job& job) {
  const std::vector<record::DotnetProcess> processes = record::list_dotnet_processes();
  if (processes.empty()) job.diagnostics.note("No .NET process that this user can attach to is running.");
  print_report(job, [&](Output& out) {
    for (const auto& [pid, arguments] : processes) {
      out << formatted(
          "{:>7}  {}\n", pid,
          printable(job.options.keep_command_line ? join(arguments, " ") : record::program_name_of(arguments)));
    }
  });
}

}  // namespace t2s
