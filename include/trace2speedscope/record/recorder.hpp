// Records a nettrace from a running .NET process, or from a command's first instruction.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/record/protocol.hpp"

namespace t2s::record {

struct Settings {
  ExtraEvents extra = ExtraEvents::none;
  std::optional<Nanos> duration;
  std::function<void(std::string_view bytes)> write;
  std::function<void(Nanos elapsed, std::uint64_t bytes)> progress;
  // For each answer of the runtime.
  std::chrono::milliseconds timeout{15'000};
};

struct Outcome {
  // A trace has none of its own.
  std::map<std::int64_t, std::string> thread_names;
  // Of a launched command that failed by itself, and not because we ended it.
  std::optional<int> failed_status;
};

// Both end when the time is up, at Ctrl+C, or with the process. attach() only ever talks to its process; launch() ends
// its command once the recording is stopped.
Outcome attach(std::int64_t pid, const Settings& settings, Diagnostics& diagnostics);
Outcome launch(const std::vector<std::string>& command, const Settings& settings, Diagnostics& diagnostics);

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
