#include "trace2speedscope/record/launch.hpp"

#include <exception>
#include <set>
#include <utility>

#include "port.hpp"
#include "recorder.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/other_processes.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

using namespace std::chrono_literals;

// The user's own values of these variables are kept.
ChildProcess::Environment environment_for(const Port& port, const Settings& settings) {
  ChildProcess::Environment environment;
  if (settings.children) {
    environment = {
        // A build server that is running already is no descendant of ours, and its work would be missing.
        {"UseSharedCompilation", "false"},
        {"MSBUILDDISABLENODEREUSE", "1"},
        {"DOTNET_CLI_USE_MSBUILD_SERVER", "0"},
        // `dotnet test` kills its host after this many milliseconds. The usual 100 are too few to write a trace's end.
        {"VSTEST_TESTHOST_SHUTDOWN_TIMEOUT", "5000"},
    };
    std::erase_if(environment, [](const auto& variable) { return !environment_variable(variable.first).empty(); });
  }
  environment.push_back(port.setting());
  return environment;
}

class Launch {
 public:
  Launch(const std::vector<std::string>& command, const Settings& settings, Diagnostics& diagnostics)
      : name_(command.front()),
        settings_(settings),
        diagnostics_(diagnostics),
        recorder_(settings, diagnostics),
        child_(command, ChildProcess::Streams::shared, environment_for(port_, settings)) {}

  Outcome run() {
    try {
      record();
    } catch (const Error&) {
      // Our trouble is no reason to leave the command suspended, or to end it.
      failure_ = std::current_exception();
      recorder_.abandon();
    }
    takes_runtimes_ = false;
    const int status = wait_for_command();
    provide_for_survivors();
    if (!recorder_.has_started() && !failure_) failure_ = first_refusal_;
    if (failure_) std::rethrow_exception(failure_);
    report(status);
    return {status != 0 && !told_to_end_ ? std::optional(status) : std::nullopt, child_.cpu_time(),
            InterruptCatcher::count() > 0, told_to_end_.has_value()};
  }

 private:
  using Clock = std::chrono::steady_clock;

  void record() {
    while (takes_runtimes_ && !child_.status() && !should_stop()) step();
    takes_runtimes_ = false;
    // With --children, a process that outlives the command is a server, and would never end the recording. Without
    // it, the one process is followed to its own end.
    if (settings_.children) recorder_.stop();
    while (recorder_.has_open_sessions()) step();
    if (recorder_.has_started()) recorder_.finish();
  }

  void step() {
    auto timeout = recorder_.has_open_sessions() ? 0ms : 20ms;
    for (; std::optional<Port::Arrival> arrival = port_.accept(timeout); timeout = 0ms) greet(std::move(*arrival));
    if (recorder_.has_open_sessions()) recorder_.step();
  }

  // A runtime's connections serve in turn to start its session, if it gets one, to resume it, and to stop the session.
  void greet(Port::Arrival arrival) {
    const bool is_new = runtimes_.insert(arrival.greeting.runtime).second;
    if (is_new && takes_runtimes_) return start(std::move(arrival));
    if (is_new) ++passed_over_;
    port_.resume_or_keep(std::move(arrival));
  }

  void start(Port::Arrival arrival) {
    const std::int64_t pid = arrival.greeting.pid;
    Peer peer{pid, recorded_ancestor_of(pid),
              [this, runtime = arrival.greeting.runtime] { return port_.take_kept(runtime); }};
    try {
      recorder_.start(std::move(arrival.connection), std::move(peer));
      recorded_pids_.insert(pid);
    } catch (const Error& error) {
      if (!first_refusal_) first_refusal_ = std::current_exception();
      refusals_.add(formatted("process {}: {}", pid, error.message()));
    }
    takes_runtimes_ = settings_.children;
  }

  // A shell or another native program may stand between two .NET processes.
  [[nodiscard]] std::optional<std::int64_t> recorded_ancestor_of(std::int64_t pid) const {
    std::set<std::int64_t> seen;
    for (auto parent = parent_of(pid); parent && seen.insert(*parent).second; parent = parent_of(*parent)) {
      if (recorded_pids_.contains(*parent)) return parent;
    }
    return std::nullopt;
  }

  // The duration counts from the first runtime's start. A runtime gets that long to start, and some time to spare.
  [[nodiscard]] bool should_stop() const {
    return recorder_.should_stop() || (!recorder_.has_started() && settings_.duration &&
                                       Clock::now() - launched_ > std::chrono::nanoseconds(*settings_.duration) + 5s);
  }

  int wait_for_command() {
    while (!child_.status()) {
      step();
      const bool interrupted = InterruptCatcher::count() > 0;
      if (!told_to_end_ && should_stop() && !child_.status()) {
        child_.signal(interrupted ? ChildProcess::Request::interrupt : ChildProcess::Request::terminate);
        told_to_end_ = Clock::now();
      }
      if (told_to_end_ && Clock::now() - *told_to_end_ > time_for_command_to_end)
        child_.signal(ChildProcess::Request::kill);
    }
    return child_.wait();
  }

  void provide_for_survivors() {
    if (const std::optional<std::int64_t> pid = port_.hand_over(child_.pid())) {
      diagnostics_.note(formatted(
          "{} left processes running. Process {} stays until they end, so that no .NET program that they start waits "
          "for a recorder.",
          name_, *pid));
    }
  }

  void report(int status) {
    if (!recorder_.has_started() && passed_over_ > 0 && !told_to_end_) {
      throw Error::in_file(name_, formatted("ended with status {} before the .NET program that it started could be "
                                            "traced; have it wait for that program",
                                            status));
    }
    if (!recorder_.has_started()) {
      throw Error(
          formatted(
              "{}: ended with status {} and never started a .NET runtime that we could trace; that needs "
              ".NET 5 or later, with diagnostics left on. On Linux, record any other program with --recorder perf",
              name_, status),
          status != 0 && !told_to_end_ ? Error::Kind::command : Error::Kind::input);
    }
    if (refusals_.count > 0) {
      diagnostics_.damage(formatted("could not trace {} of the .NET processes; the first was {}",
                                    format_count(refusals_.count), refusals_.first));
    }
    if (passed_over_ > 0 && !settings_.children) {
      diagnostics_.warn(
          formatted("only the first .NET process was traced, and not the {} that followed. With `dotnet run`, `dotnet "
                    "test` or `dotnet build` the first is the SDK: add --children to record them all, or give the "
                    "program itself, as in `dotnet MyApp.dll`",
                    format_count(passed_over_)));
    }
    if (told_to_end_)
      diagnostics_.note(formatted("{} was still running when the recording stopped, and was told to end.", name_));
  }

  std::string name_;
  const Settings& settings_;
  Diagnostics& diagnostics_;
  InterruptCatcher catcher_;
  Port port_;
  Recorder recorder_;
  ChildProcess child_;
  Clock::time_point launched_ = Clock::now();
  std::optional<Clock::time_point> told_to_end_;

  bool takes_runtimes_ = true;
  std::set<std::string> runtimes_;
  std::set<std::int64_t> recorded_pids_;
  std::size_t passed_over_ = 0;
  Tally refusals_;
  std::exception_ptr first_refusal_;
  std::exception_ptr failure_;
};

}  // namespace

Outcome launch(const std::vector<std::string>& command, const Settings& settings, Diagnostics& diagnostics) {
  return Launch(command, settings, diagnostics).run();
}

}  // namespace t2s::record
