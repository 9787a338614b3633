// Other programs, started with no shell in between.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {

class ChildProcess {
 public:
  enum class Streams : std::uint8_t {
    // Its output is read from output(), and its errors are kept for error_text(). It ends when we are ended.
    captured,
    // It has our streams, but Ctrl+C at the terminal reaches us alone, and we decide when to pass it on.
    shared,
  };
  using Environment = std::vector<std::pair<std::string, std::string>>;

  // Looks for the program on the PATH. `additions` go on top of our environment. A captured child can read
  // `input`, which must be short enough for a pipe. Unlike the arguments, other users cannot see it.
  ChildProcess(const std::vector<std::string>& command, Streams streams, const Environment& additions = {},
               std::string_view input = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Ends a child that is still running.
  ~ChildProcess();

  [[nodiscard]] std::int64_t pid() const { return pid_; }
  File& output() { return output_; }
  // The start of what it wrote to standard error.
  [[nodiscard]] std::string error_text() const;

  // The exit status, or 128 plus the signal that ended it.
  int wait();
  std::optional<int> status();
  // Once it has ended: its CPU time with that of the descendants that it waited for. Windows does not tell.
  [[nodiscard]] std::optional<Nanos> cpu_time() const { return cpu_time_; }

  enum class Request : std::uint8_t { interrupt, terminate, kill };
  void signal(Request request);
  // Lets it outlive this object.
  void detach() { status_ = 0; }

 private:
  std::optional<int> reap(bool block);
  void end();

  std::int64_t pid_ = 0;
  bool own_group_ = false;
  // On Windows this is the process. Elsewhere it is a captured child's output again, to drain when the child must end.
  File control_;
  File output_;
  File errors_;
  std::optional<int> status_;
  std::optional<Nanos> cpu_time_;
};

// The command that opens a file with the desktop's choice of program.
std::vector<std::string> desktop_open_command(const std::string& path);

}  // namespace t2s
