// The commands, from options to finished output. They print nothing: all that a user should hear is in the job's
// diagnostics, or in the Error that they throw.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

std::string_view program_version();
std::vector<std::string> input_format_names();
std::vector<std::string> output_format_names();

// Returns the path that was written.
std::string convert(Job& job);
void info(Job& job);
void top(Job& job);
// Returns false if a function grew by more than the threshold.
bool diff(Job& job);

struct Recorded {
  std::string path;
  bool command_failed = false;
};
Recorded record_profile(Job& job);
void list_processes(Job& job);

// Shows a written file in its viewer. Failing to is only a warning.
void open_result(const std::string& path, Job& job);

}  // namespace t2s
