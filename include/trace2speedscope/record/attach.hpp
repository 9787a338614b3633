// Finds .NET processes that are running, and records a nettrace from one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

// Ends when the time is up, at Ctrl+C, or with the process. It sends the process no signal, and leaves it running.
Outcome attach(std::int64_t pid, const Settings& settings, Diagnostics& diagnostics);

struct DotnetProcess {
  std::int64_t pid;
  std::vector<std::string> arguments;
};
std::vector<DotnetProcess> list_dotnet_processes();
// Throws an error that names the cause, unless the process listens for diagnostics.
DotnetProcess find_dotnet_process(std::int64_t pid);
// "MyApp" for `dotnet MyApp.dll` and for `./MyApp`.
std::string program_name_of(const std::vector<std::string>& arguments);

}  // namespace t2s::record
