// Records to a file first and converts afterwards, so that no failure of the conversion can cost the recording.
#include <algorithm>
#include <new>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/pipeline/record.hpp"
#include "trace2speedscope/record/attach.hpp"
#include "trace2speedscope/record/launch.hpp"
#include "trace_file.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

record::Settings settings_for(const Options& options) {
  std::vector<record::Provider> further;
  for (const std::string& list : options.record.providers) {
    for (record::Provider& provider : record::parse_providers(list)) further.push_back(std::move(provider));
  }
  record::Settings settings;
  settings.event_kinds = record::choose_event_kinds(options.record.events, options.metric);
  settings.children = options.record.children;
  settings.providers = record::providers_for(settings.event_kinds, further, settings.children);
  // This refuses a list that is too long, before any command is started.
  record::start_tracing_command(settings.providers);
  settings.duration = options.record.duration;
  return settings;
}

void check_usage(const Options& options) {
  const RecordOptions& wanted = options.record;
  if (wanted.pid.has_value() == !wanted.command.empty()) throw Error::usage("record needs either -p PID or -- COMMAND");
  if (!wanted.command.empty() && (options.output == "-" || options.output == "/dev/stdout")) {
    throw Error::usage("-o - cannot go with a command, which keeps standard output for itself");
  }
  if (wanted.pid && wanted.children) throw Error::usage("--children goes with -- COMMAND, and not with -p");
  if (!options.cpus.empty()) throw Error::usage("a .NET recording has no CPU numbers, so --cpu cannot select from it");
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

// The name comes from another process, and must not steer the path.
std::string file_stem_for(const std::vector<std::string>& arguments) {
  constexpr std::size_t longest = 100;
  std::string name = record::program_name_of(arguments).substr(0, longest);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c) && c != '.' && c != '-'; }, '_');
  return formatted("{}_{}", name.empty() || !is_letter(name.front()) ? "process" + name : name, local_time_stamp());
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

record::Outcome record_into(TraceFile& trace, record::Settings settings, Job& job) {
  const RecordOptions& wanted = job.options.record;
  settings.spool_folder = folder_of(trace.path());
  settings.write = [&](std::string_view bytes) { trace.write(bytes); };
  settings.finish = [&] { trace.save(job.diagnostics); };
  if (job.progress) {
    settings.progress = [&](Nanos elapsed, std::uint64_t bytes) {
      job.progress(formatted("Recording, Ctrl+C stops: {} s,", elapsed / 1'000'000'000), bytes, 0);
    };
  }
  return wanted.pid ? record::attach(*wanted.pid, settings, job.diagnostics)
                    : record::launch(wanted.command, settings, job.diagnostics);
}

std::string_view describe_absence(const std::string& metric) {
  if (equal_any_case(metric, "alloc")) return "allocated too little for the runtime to take a sample";
  if (equal_any_case(metric, "exceptions")) return "threw no exceptions";
  if (equal_any_case(metric, "contention")) return "waited for no lock";
  if (equal_any_case(metric, "latency")) return "served no request and ran no task";
  return "gave no samples";
}

// Call while an exception is being handled. Throws it again, or one that says what became of the recording.
[[noreturn]] void fail_recording(TraceFile& trace, const std::string& metric, Diagnostics& diagnostics) {
  trace.save_failed(diagnostics);
  if (!trace.is_saved()) throw;
  std::string cause;
  try {
    throw;
  } catch (const Error& error) {
    cause = error.message();
    // A damaged recording may have lost the very events that were wanted.
    if (error.kind() == Error::Kind::absent_metric && diagnostics.first_damage() == nullptr) {
      cause =
          formatted("the program {} while it was recorded, so there is no profile to write", describe_absence(metric));
      trace.discard();
    }
  } catch (const std::bad_alloc&) {
    cause = "out of memory";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  throw Error(trace.is_saved() ? formatted("{}. {}", cause, trace.whereabouts()) : cause);
}

}  // namespace

Recorded record_profile(Job& job) {
  const RecordOptions& wanted = job.options.record;
  check_usage(job.options);
  const record::Settings settings = settings_for(job.options);
  const std::string stem =
      file_stem_for(wanted.pid ? record::find_dotnet_process(*wanted.pid).arguments : wanted.command);
  std::optional<NameClaim> claim;
  const Destination destination = unused_destination(job.options, stem, claim);
  check_keep_trace(job.options, destination.path);
  OutputFile file(destination.path);

  const bool to_device = destination.path == "-" || path_kind(destination.path) == PathKind::other;
  TraceFile trace(wanted.keep_trace, to_device ? temporary_folder() : folder_of(destination.path), stem,
                  wanted.children ? ".zip" : ".nettrace");
  record::Outcome outcome;
  try {
    outcome = record_into(trace, settings, job);
    if (outcome.failed_status)
      job.diagnostics.warn(formatted("{} failed with status {}", wanted.command.front(), *outcome.failed_status));
    Loader loader(job, needs_of(destination, job.options));
    loader.add(trace.path(), wanted.keep_trace.empty() ? "the recording" : wanted.keep_trace);
    write_profile(loader.finish(), destination, file, job);
  } catch (const std::exception&) {
    fail_recording(trace, job.options.metric, job.diagnostics);
  }
  trace.discard();
  if (wanted.children && !wanted.keep_trace.empty() && !to_lower(wanted.keep_trace).ends_with(".zip"))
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
