#include "process_names.hpp"

#include <utility>

#include "trace2speedscope/base/dotnet_host.hpp"

namespace t2s {

void find_applications(StackSource& source) {
  for (Process& process : source.processes) {
    if (process.application.empty()) process.application = hosted_application_in(process.command_line);
    // The SDK is `dotnet dotnet.dll`.
    if (process.application == process.name) process.application.clear();
  }
}

void name_processes_after_applications(StackSource& source) {
  for (Process& process : source.processes) {
    if (!process.application.empty()) process.name = std::exchange(process.application, {});
  }
}

}  // namespace t2s
