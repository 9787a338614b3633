#include "recording.hpp"

#include <algorithm>
#include <new>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/record/attach.hpp"
#include "trace2speedscope/record/launch.hpp"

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

// The name comes from another process, and must not steer the path.
std::string file_stem_for(const std::vector<std::string>& arguments) {
  constexpr std::size_t longest = 100;
  std::string name = record::program_name_of(arguments).substr(0, longest);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c) && c != '.' && c != '-'; }, '_');
  return formatted("{}_{}", name.empty() || !is_letter(name.front()) ? "process" + name : name, local_time_stamp());
}

record::Outcome record_into(TraceFile& trace, const std::vector<std::string>& command, Job& job) {
  record::Settings settings = settings_for(job.options);
  settings.spool_folder = folder_of(trace.path());
  settings.write = [&](std::string_view bytes) { trace.write(bytes); };
  settings.finish = [&] { trace.save(job.diagnostics); };
  if (job.progress) {
    settings.progress = [&](Nanos elapsed, std::uint64_t bytes) {
      job.progress(formatted("Recording, Ctrl+C stops: {} s,", elapsed / 1'000'000'000), bytes, 0);
    };
  }
  const std::optional<std::int64_t> pid = job.options.record.pid;
  return pid ? record::attach(*pid, settings, job.diagnostics) : record::launch(command, settings, job.diagnostics);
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
  if (wanted.pid && wanted.children) throw Error::usage("--children goes with -- COMMAND, and not with -p");
  if (!options.cpus.empty()) throw Error::usage("a .NET recording has no CPU numbers, so --cpu cannot select from it");
  settings_for(options);
}

std::string recording_stem(const std::vector<std::string>& command, const Options& options) {
  const std::optional<std::int64_t> pid = options.record.pid;
  return file_stem_for(pid ? record::find_dotnet_process(*pid).arguments : command);
}

RecordedTrace record_once(const std::vector<std::string>& command, const TracePlace& place, Job& job) {
  auto file = std::make_unique<TraceFile>(place.wanted_path, place.folder, place.stem,
                                          job.options.record.children ? ".zip" : ".nettrace");
  try {
    const record::Outcome outcome = record_into(*file, command, job);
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
    }
  } catch (const std::bad_alloc&) {
    cause = "out of memory";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  throw Error(trace.is_saved() ? formatted("{}. {}", cause, trace.whereabouts()) : cause);
}

}  // namespace t2s
