#include <exception>
#include <new>

#include "arguments.hpp"
#include "console.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/pipeline/check.hpp"
#include "trace2speedscope/pipeline/convert.hpp"
#include "trace2speedscope/pipeline/diff.hpp"
#include "trace2speedscope/pipeline/info.hpp"
#include "trace2speedscope/pipeline/open.hpp"
#include "trace2speedscope/pipeline/record.hpp"
#include "trace2speedscope/pipeline/report.hpp"
#include "trace2speedscope/pipeline/top.hpp"

namespace t2s::cli {
namespace {

enum ExitStatus : std::uint8_t { done = 0, bad_input = 1, bad_usage = 2, threshold_passed = 3, command_failed = 4 };

// What the environment adds to the options.
void add_environment(Options& options) {
  options.symbols.paths.push_back(environment_variable("_NT_SYMBOL_PATH"));
  const std::string caches = user_cache_folder().empty() ? temporary_folder() : user_cache_folder();
  options.symbols.default_cache = join_path(join_path(caches, program_name), "symbols");
  options.symbols.perf_cache = environment_variable("PERF_BUILDID_DIR");
  if (const std::string home = environment_variable("HOME"); options.symbols.perf_cache.empty() && !home.empty())
    options.symbols.perf_cache = join_path(home, ".debug");
  options.report.style.width = parse_integer<std::size_t>(environment_variable("COLUMNS"));
  if (options.report.style.width.value_or(0) == 0) options.report.style.width = terminal_width(Stream::output);
}

struct Result {
  ExitStatus status = done;
  std::string written{};
};

Result run_record(const Request& request, Job& job) {
  if (request.list) {
    list_processes(job);
    return {};
  }
  const Recorded recorded = record_profile(job);
  return {recorded.command_failed ? command_failed : done, recorded.path};
}

Result run_command(const Request& request, Job& job) {
  switch (request.command) {
    case convert_command: return {done, convert(job)};
    case info_command: info(job); break;
    case report_command: report(job); break;
    case top_command: top(job); break;
    case check_command: return {check(job) ? done : threshold_passed, job.options.output};
    case diff_command: return {diff(job) ? done : threshold_passed, job.options.output};
    case record_command: return run_record(request, job);
  }
  return {};
}

ExitStatus run(std::vector<std::string> arguments, Job& job, Console& console) {
  const std::variant<Request, Answer> parsed = parse_arguments(std::move(arguments));
  if (const Answer* answer = std::get_if<Answer>(&parsed)) {
    File::standard_output().write(answer->text);
    return done;
  }
  const auto& request = std::get<Request>(parsed);
  console.set_quiet(request.quiet);
  job.options = request.options;
  for (const std::string& warning : request.warnings) job.diagnostics.warn(warning);
  for (const std::string& path : job.options.symbols.paths) {
    if (path.find_first_of("*;") == npos && !contains(path, "://") && path_kind(path) == PathKind::missing) {
      job.diagnostics.warn("--symbols " + path + " is not a folder or a file");
    }
  }
  add_environment(job.options);
  job.progress = [&console](std::string_view activity, std::uint64_t amount, std::uint64_t total) {
    if (activity.empty()) return console.clear_progress();
    console.progress(activity, amount, total);
  };
  const Result result = run_command(request, job);
  if (request.open && !result.written.empty()) open_result(result.written, job);
  console.warnings(job.diagnostics);
  // These say in their own output what they have read.
  if ((request.command & (info_command | report_command | check_command)) == 0) console.summary(job.diagnostics);
  return result.status;
}

ExitStatus run_and_report(std::vector<std::string> arguments) {
  Console console;
  Job job;
  try {
    return run(std::move(arguments), job, console);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::closed_pipe) return bad_input;
    console.warnings(job.diagnostics);
    console.error(error.message());
    // From a single recording, that status says that the profile was written.
    const RecordOptions& recording = job.options.record;
    const bool is_single_recording = !recording.command.empty() && !recording.repetitions;
    if (error.kind() == Error::Kind::command && !is_single_recording) return command_failed;
    if (error.kind() != Error::Kind::usage) return bad_input;
    console.line("Try `trace2speedscope --help`.");
    return bad_usage;
  } catch (const std::bad_alloc&) {
    console.error(join(job.options.inputs, ", ") + ": out of memory" +
                  (job.options.all_threads ? "" : "; --all-threads needs the least"));
  } catch (const std::exception& error) {
    console.error(join(job.options.inputs, ", ") + ": " + error.what());
  }
  return bad_input;
}

}  // namespace
}  // namespace t2s::cli

int main(int argc, char** argv) { return t2s::cli::run_and_report(t2s::start_program(argc, argv)); }
