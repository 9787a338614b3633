// How a command is started on Windows. This is text alone, with no call to the system, so it is tested everywhere.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/io/child_process.hpp"

namespace t2s {

// The files that a program's name may stand for, in the order to try them. Windows would try the current folder first,
// where a stranger's trace may have been unpacked. Here a bare name is looked for only in the absolute folders of PATH.
std::vector<std::string> windows_program_candidates(std::string_view name, std::string_view path_variable);

struct WindowsCommand {
  std::string application;
  std::string line;
  ChildProcess::Environment environment;
};

// `program` is the file that was found for the first word. A batch file, such as those that npm installs, is run by the
// `interpreter`, in a way that keeps every argument from being read as a command.
WindowsCommand windows_command(const std::string& program, const std::vector<std::string>& words,
                               const std::string& interpreter);

}  // namespace t2s
