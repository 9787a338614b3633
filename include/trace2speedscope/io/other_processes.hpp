// What the system tells of other processes. Whatever it does not tell is left empty.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/ids.hpp"

namespace t2s {

struct DiagnosticsAddress {
  std::string address;
  // dotnet-dsrouter has a second address, which leads to an app on an Android or iOS device and not to the router.
  bool is_routed = false;
};

struct ProcessFacts {
  bool exists = false;
  bool belongs_to_another_user = false;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  std::optional<bool> has_dotnet_runtime;
  // Where it would listen for diagnostics.
  std::string diagnostics_folder;
  // The addresses that are there, the likeliest first.
  std::vector<DiagnosticsAddress> diagnostics_addresses;
};

ProcessFacts inspect_process(std::int64_t pid);
// The processes that may be listening for diagnostics.
std::vector<std::int64_t> candidate_processes();
// On Windows, only the program.
std::vector<std::string> arguments_of(std::int64_t pid);
std::optional<std::int64_t> parent_of(std::int64_t pid);

struct ThreadUsage {
  std::int64_t tid = 0;  // as the process itself sees it
  std::string name;
  Nanos cpu_time = 0;
};

// CPU time is that in user and in kernel mode since the start. A process's includes its threads that have ended.
struct ProcessUsage {
  std::optional<Nanos> cpu_time;
  std::vector<ThreadUsage> threads;
};
ProcessUsage usage_of(std::int64_t pid);

}  // namespace t2s
