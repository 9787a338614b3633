// The process's surroundings: arguments, environment, terminal and signals.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

// Call first in main(). Returns the arguments after the program's name, as UTF-8. From here on a closed pipe or a full
// disk is an error and not a signal, and a fatal signal removes unfinished outputs and ends the child
// processes whose output we read.
std::vector<std::string> start_program(int argc, const char* const* argv);

// False on Windows, where a program gets *.etl as it was typed.
bool shell_expands_wildcards();

// Empty if it is not set.
std::string environment_variable(const std::string& name);
std::string temporary_folder();
// Where this user's programs keep what they can fetch again; empty if there is no such folder.
std::string user_cache_folder();

enum class Stream : std::uint8_t { input, output, error };

// Empty unless the stream is a terminal.
std::optional<std::size_t> terminal_width(Stream stream);
// Never throws: there is nowhere left to report a failure.
void write_standard_error(std::string_view text);

// The cores that this process may use.
unsigned usable_cores();
// The local time as yyyyMMdd_HHmmss.
std::string local_time_stamp();

// While one exists, Ctrl+C and requests to terminate are counted and do not end the program.
class InterruptCatcher {
 public:
  InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher();

  [[nodiscard]] static int count();
};

// While one exists, what a child process writes to our standard output goes to our standard error.
class OutputDiversion {
 public:
  OutputDiversion();
  OutputDiversion(const OutputDiversion&) = delete;
  OutputDiversion& operator=(const OutputDiversion&) = delete;
  ~OutputDiversion();

 private:
  std::intptr_t own_output_;
};

// While one exists, a signal that ends the program first writes this line to standard error. Only one exists at a time.
class SignalNotice {
 public:
  explicit SignalNotice(std::string line);
  SignalNotice(const SignalNotice&) = delete;
  SignalNotice& operator=(const SignalNotice&) = delete;
  ~SignalNotice();

 private:
  std::string line_;
};

}  // namespace t2s
