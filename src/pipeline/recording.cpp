#include "recording.hpp"

#include <algorithm>
#include <new>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/listing.hpp"
#include "trace2speedscope/io/other_processes.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/record/attach.hpp"
#include "trace2speedscope/record/launch.hpp"
#include "trace2speedscope/record/perf_recorder.hpp"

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
  return settings;
}

// The name comes from another process, and must not steer the path.
std::string file_stem_for(const std::vector<std::string>& arguments) {
  constexpr std::size_t longest = 100;
  std::string name = record::program_name_of(arguments).substr(0, longest);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c) && c != '.' && c != '-'; }, '_');
  return formatted("{}_{}", name.empty() || !is_letter(name.front()) ? "process" + name : name, local_time_stamp());
}

record::Sampling sampling_for(const Options& options) {
  const RecordOptions& wanted = options.record;
  if (!wanted.events.empty() || !wanted.providers.empty())
    throw Error::usage("--events and --providers are the .NET runtime's, and cannot go with --recorder perf");
  const std::string metric = to_lower(options.metric);
  if (!metric.empty() && metric != "cpu" && metric != "wall" && metric != "cycles")
    throw Error::usage(formatted("--recorder perf gives the metrics cpu, wall and cycles, and not {}", options.metric));
  record::Sampling sampling;
  sampling.frequency = wanted.frequency.value_or(sampling.frequency);
  sampling.copies_stacks = wanted.unwinds_with_dwarf.value_or(false);
  sampling.with_switches = metric == "wall";
  sampling.prefers_cycles = metric == "cycles";
  return sampling;
}

record::Outcome record_with_perf(TraceFile& trace, const std::vector<std::string>& command,
                                 const record::Settings& settings, Job& job) {
  const std::unique_ptr<PerfEvents> kernel = system_perf_events();
  const record::Sampling sampling = sampling_for(job.options);
  const std::optional<std::int64_t> pid = job.options.record.pid;
  record::Outcome outcome = pid ? record::attach_with_perf(*pid, *kernel, sampling, settings, job.diagnostics)
                                : record::launch_with_perf(command, *kernel, sampling, settings, job.diagnostics);
  trace.adopt(outcome.perf_maps);
  if (outcome.gave_no_samples) trace.mark_without_samples();
  if (!outcome.perf_maps.empty() && !job.options.record.keep_trace.empty()) {
    job.diagnostics.note(formatted("The names of the kept trace's .NET code are in {}, where perf looks for them.",
                                   list_some(outcome.perf_maps, 3)));
  }
  if (outcome.lacked_counters) job.options.metric = "cpu";
  return outcome;
}

record::Outcome record_into(TraceFile& trace, const std::vector<std::string>& command, Job& job) {
  const RecordOptions& wanted = job.options.record;
  record::Settings settings = wanted.uses_perf ? record::Settings() : settings_for(job.options);
  settings.duration = wanted.duration;
  settings.spool_folder = folder_of(trace.path());
  settings.write = [&](std::string_view bytes) { trace.write(bytes); };
  settings.rewrite_start = [&](std::string_view bytes) { trace.rewrite_start(bytes); };
  settings.finish = [&] { trace.save(job.diagnostics); };
  if (job.progress) {
    settings.progress = [&](Nanos elapsed, std::uint64_t bytes) {
      job.progress(formatted("Recording, Ctrl+C stops: {} s,", elapsed / 1'000'000'000), bytes, 0);
    };
  }
  if (wanted.uses_perf) return record_with_perf(trace, command, settings, job);
  return wanted.pid ? record::attach(*wanted.pid, settings, job.diagnostics)
                    : record::launch(command, settings, job.diagnostics);
}

std::string_view trace_ending(const RecordOptions& wanted) {
  if (wanted.uses_perf) return ".perf.data";
  return wanted.children ? ".zip" : ".nettrace";
}

std::string_view describe_absence(const std::string& metric) {
  if (equal_any_case(metric, "alloc")) return "allocated too little for the runtime to take a sample";
  if (equal_any_case(metric, "exceptions")) return "threw no exceptions";
  if (equal_any_case(metric, "contention")) return "waited for no lock";
  if (equal_any_case(metric, "latency")) return "served no request and ran no task";
  return "gave no samples";
}

}  // namespace

void check_recorder_options(const Options& options) {
  const RecordOptions& wanted = options.record;
  if (wanted.uses_perf) {
    sampling_for(options);
    return;
  }
  if (wanted.frequency || wanted.unwinds_with_dwarf)
    throw Error::usage("--frequency and --call-graph go with --recorder perf");
  if (wanted.pid && wanted.children) throw Error::usage("--children goes with -- COMMAND, and not with -p");
  if (!options.cpus.empty()) throw Error::usage("a .NET recording has no CPU numbers, so --cpu cannot select from it");
  settings_for(options);
}

std::string recording_stem(const std::vector<std::string>& command, const Options& options) {
  const std::optional<std::int64_t> pid = options.record.pid;
  if (!pid) return file_stem_for(command);
  if (!options.record.uses_perf) return file_stem_for(record::find_dotnet_process(*pid).arguments);
  const std::vector<std::string> arguments = arguments_of(*pid);
  return file_stem_for(arguments.empty() ? std::vector<std::string>{"process"} : arguments);
}

RecordedTrace record_once(const std::vector<std::string>& command, const TracePlace& place, Job& job) {
  auto file =
      std::make_unique<TraceFile>(place.wanted_path, place.folder, place.stem, trace_ending(job.options.record));
  try {
    const record::Outcome outcome = record_into(*file, command, job);
    forget_folder_members();  // The program may have left a perf map.
    return {std::move(file), outcome};
  } catch (const std::exception&) {
    fail_recording(*file, job.options.metric, job.diagnostics);
  }
}

void fail_recording(TraceFile& trace, const std::string& metric, Diagnostics& diagnostics) {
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
    } else if (trace.is_without_samples() && diagnostics.first_damage() == nullptr) {
      cause =
          "the program used too little CPU time to give a sample, so there is no profile to write. Give it more work, "
          "or raise --frequency";
      trace.discard();
    }
  } catch (const std::bad_alloc&) {
    cause = "out of memory";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  throw Error(trace.is_saved() ? formatted("{}. {}", cause, trace.whereabouts()) : cause);
}

}  // namespace t2s
