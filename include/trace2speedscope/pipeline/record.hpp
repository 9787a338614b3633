// The record command: records a .NET process or any Linux program, and then converts the trace.
#pragma once

#include <string>

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

struct Recorded {
  std::string path;
  bool command_failed = false;
};
Recorded record_profile(Job& job);
void list_processes(Job& job);

}  // namespace t2s
