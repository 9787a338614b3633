#include "trace2speedscope/record/launch.hpp"

#include <exception>
#include <set>
#include <utility>

#include "session.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

using namespace std::chrono_literals;

// The first runtime to connect is the one to trace. The command's own children inherit the setting and connect too,
// and each would hang until it is resumed. A runtime connects anew after every command.
class Port {
 public:
  [[nodiscard]] const std::string& address() const { return listener_.address(); }
  [[nodiscard]] std::int64_t target_pid() const { return target_ ? target_->pid : 0; }
  [[nodiscard]] std::size_t other_runtimes() const {
    return resumed_.size() - (target_ ? resumed_.count(target_->runtime) : 0);
  }

  // The first call gives the connection that will carry the trace. After the target is resumed, a call gives the
  // connection on which it waits for a command.
  std::optional<File> take_connection() { return std::exchange(target_connection_, std::nullopt); }

  void serve(std::chrono::milliseconds timeout) {
    // A connection that is closed while its runtime lives would only be made again, so each is held until that ends.
    std::erase_if(held_, [](File& connection) {
      std::string ignored(64, '\0');
      return wait_readable(connection, 0ms) && connection.read(ignored) == 0;
    });
    for (; std::optional<File> connection = listener_.accept(timeout); timeout = 0ms) {
      try {
        if (greet(std::move(*connection))) return;
      } catch (const Error&) {
        // What connected has gone again, or was no runtime.
      }
    }
  }

 private:
  // Returns true for the first connection of the first runtime.
  bool greet(File connection) {
    const Greeting greeting = parse_greeting(read_exactly(connection, greeting_size, 5s));
    const bool is_first = !target_;
    if (is_first) target_ = greeting;
    const bool resumes = !is_first && resumed_.insert(greeting.runtime).second;
    if (resumes) connection.write(resume_command());
    if (resumes || greeting.runtime != target_->runtime) {
      held_.push_back(std::move(connection));
    } else {
      target_connection_ = std::move(connection);
    }
    return is_first;
  }

  LocalListener listener_;
  std::optional<Greeting> target_;
  std::optional<File> target_connection_;
  std::set<std::string> resumed_;
  std::vector<File> held_;
};

// Another tool may have a port there already.
std::pair<std::string, std::string> port_setting(const Port& port) {
  const std::string name = "DOTNET_DiagnosticPorts";
  const std::string others = environment_variable(name);
  return {name, others.empty() ? port.address() : others + ";" + port.address()};
}

class Launch {
 public:
  Launch(const std::vector<std::string>& command, const Settings& settings)
      : settings_(settings), child_(command, ChildProcess::Streams::shared, {port_setting(port_)}) {}

  Outcome run(const std::string& name, Diagnostics& diagnostics) {
    Outcome outcome;
    std::exception_ptr failure;
    try {
      record(outcome, diagnostics);
    } catch (const Error&) {
      // Our trouble is no reason to leave the command suspended, or to end it.
      failure = std::current_exception();
    }
    const int status = wait_for_command();
    if (failure) std::rethrow_exception(failure);
    if (!session_) {
      throw Error::in_file(
          name, formatted("ended with status {} and never started a .NET runtime that we could trace; that needs "
                          ".NET 5 or later, with diagnostics left on. Record any other program with `perf record -g`",
                          status));
    }
    if (port_.other_runtimes() > 0) {
      diagnostics.warn(
          formatted("only the first .NET process was traced, and not the {} that followed. With `dotnet run` or "
                    "`dotnet test` the first is the SDK: give the program itself, as in `dotnet MyApp.dll`",
                    format_count(port_.other_runtimes())));
    }
    if (told_to_end_)
      diagnostics.note(formatted("{} was still running when the recording stopped, and was told to end.", name));
    if (status != 0 && !told_to_end_) outcome.failed_status = status;
    return outcome;
  }

 private:
  void record(Outcome& outcome, Diagnostics& diagnostics) {
    while (!child_.status() && !should_stop()) {
      port_.serve(20ms);
      std::optional<File> first = port_.take_connection();
      if (!first) continue;
      session_.emplace(std::move(*first), settings_);
      session_->run({port_.target_pid(), [this] { return port_.take_connection(); }, [this] { port_.serve(0ms); }},
                    outcome, diagnostics);
      return;
    }
  }

  // The duration counts from the runtime's start. A runtime gets that long to start, and some time to spare.
  [[nodiscard]] bool should_stop() const {
    if (session_) return session_->should_stop();
    const auto waited = std::chrono::steady_clock::now() - launched_;
    return InterruptCatcher::count() > 0 ||
           (settings_.duration && waited > std::chrono::nanoseconds(*settings_.duration) + 5s);
  }

  int wait_for_command() {
    constexpr auto time_to_end = 10s;
    while (!child_.status()) {
      port_.serve(20ms);
      const bool interrupted = InterruptCatcher::count() > 0;
      if (!told_to_end_ && should_stop() && !child_.status()) {
        child_.signal(interrupted ? ChildProcess::Request::interrupt : ChildProcess::Request::terminate);
        told_to_end_ = std::chrono::steady_clock::now();
      }
      if (told_to_end_ && std::chrono::steady_clock::now() - *told_to_end_ > time_to_end)
        child_.signal(ChildProcess::Request::kill);
    }
    return child_.wait();
  }

  const Settings& settings_;
  InterruptCatcher catcher_;
  Port port_;
  ChildProcess child_;
  std::chrono::steady_clock::time_point launched_ = std::chrono::steady_clock::now();
  std::optional<Session> session_;
  std::optional<std::chrono::steady_clock::time_point> told_to_end_;
};

}  // namespace

Outcome launch(const std::vector<std::string>& command, const Settings& settings, Diagnostics& diagnostics) {
  return Launch(command, settings).run(command.front(), diagnostics);
}

}  // namespace t2s::record
