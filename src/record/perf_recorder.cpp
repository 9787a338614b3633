#include "trace2speedscope/record/perf_recorder.hpp"

#include <exception>
#include <thread>

#include "dotnet_perf_maps.hpp"
#include "perf_session.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

using namespace std::chrono_literals;

void end_command(ChildProcess& child) {
  child.signal(InterruptCatcher::count() > 0 ? ChildProcess::Request::interrupt : ChildProcess::Request::terminate);
  const auto deadline = std::chrono::steady_clock::now() + time_for_command_to_end;
  while (!child.status()) {
    if (std::chrono::steady_clock::now() > deadline) child.signal(ChildProcess::Request::kill);
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace

Outcome launch_with_perf(const std::vector<std::string>& command, PerfEvents& kernel, const Sampling& sampling,
                         const Settings& settings, Diagnostics& diagnostics) {
  const InterruptCatcher catcher;
  PerfSession session(kernel, sampling, EventStart::at_exec, settings, diagnostics);
  session.follow_next_command();
  ChildProcess child(command, ChildProcess::Streams::shared, perf_map_environment());
  Outcome outcome;
  std::exception_ptr failure;
  try {
    while (!child.status() && !session.should_stop()) session.step();
    std::vector<std::string> target = command;
    target.insert(target.begin(), "--");
    outcome = session.finish(target);
  } catch (const Error&) {
    // Our trouble is no reason to end the command.
    failure = std::current_exception();
    kernel.stop();
    while (!child.status() && !session.should_stop()) std::this_thread::sleep_for(20ms);
  }
  const bool told_to_end = !child.status();
  if (told_to_end) {
    end_command(child);
    diagnostics.note(
        formatted("{} was still running when the recording stopped, and was told to end.", command.front()));
  }
  if (failure) std::rethrow_exception(failure);
  const int status = child.wait();
  if (status != 0 && !told_to_end) outcome.failed_status = status;
  outcome.was_ended = told_to_end;
  outcome.cpu_time = child.cpu_time();
  outcome.interrupted = InterruptCatcher::count() > 0;
  outcome.perf_maps = perf_maps_of_launch(session.dotnet_pids());
  return outcome;
}

Outcome attach_with_perf(std::int64_t pid, PerfEvents& kernel, const Sampling& sampling, const Settings& settings,
                         Diagnostics& diagnostics) {
  const InterruptCatcher catcher;
  PerfSession session(kernel, sampling, EventStart::at_once, settings, diagnostics);
  // This comes first, so that the runtime's work on its list is not in the recording.
  PerfMapRequests maps(settings, diagnostics);
  std::set<std::int64_t> family;
  for (const RunningThread& thread : kernel.threads_under(pid)) {
    if (family.insert(thread.pid).second) maps.ask(thread.pid);
  }
  try {
    session.follow_process(pid);
  } catch (const Error& error) {
    for (const std::string& path : maps.files()) remove_file(path);
    throw Error::in_file(formatted("process {}", pid), error.message());
  }
  while (!kernel.has_ended(pid) && !session.should_stop()) session.step();
  Outcome outcome = session.finish({"-p", std::to_string(pid)});
  outcome.interrupted = InterruptCatcher::count() > 0;
  outcome.perf_maps = maps.files();
  return outcome;
}

}  // namespace t2s::record
