#include "dotnet_perf_maps.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/other_processes.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

// The runtime takes each setting under two prefixes.
bool user_has_set(std::string_view setting) {
  return !environment_variable(formatted("DOTNET_{}", setting)).empty() ||
         !environment_variable(formatted("COMPlus_{}", setting)).empty();
}

// Before .NET 8 the runtime also lists its assemblies, in a second file.
std::vector<std::string> map_files_of(const std::set<std::int64_t>& pids) {
  std::vector<std::string> paths;
  for (const std::int64_t pid : pids) {
    for (const char* const kind : {"perf", "perfinfo"}) {
      std::string path = formatted("/tmp/{}-{}.map", kind, pid);
      if (path_kind(path) == PathKind::file) paths.push_back(std::move(path));
    }
  }
  return paths;
}

bool writes_map_already(const ProcessFacts& facts) {
  return std::any_of(facts.environment.begin(), facts.environment.end(), [](const auto& variable) {
    return variable.first.ends_with("_PerfMapEnabled") && variable.second != "0";
  });
}

void tell_runtime(const ProcessFacts& facts, const std::string& command, std::chrono::milliseconds timeout) {
  const auto own = std::find_if(facts.diagnostics_addresses.begin(), facts.diagnostics_addresses.end(),
                                [](const DiagnosticsAddress& address) { return !address.is_routed; });
  if (own == facts.diagnostics_addresses.end()) throw Error("it does not listen for diagnostics");
  File connection = connect_local(own->address);
  if (!is_obeyed(connection, command, timeout)) throw Error("a runtime before .NET 8 cannot be asked for them");
}

}  // namespace

ChildProcess::Environment perf_map_environment() {
  ChildProcess::Environment environment;
  // 3 is the map alone, without the far larger jitdump.
  if (!user_has_set("PerfMapEnabled")) environment.emplace_back("DOTNET_PerfMapEnabled", "3");
  // Otherwise the runtime maps memory anew for each method that it compiles, and the kernel reports every mapping.
  if (!user_has_set("EnableWriteXorExecute")) environment.emplace_back("DOTNET_EnableWriteXorExecute", "0");
  return environment;
}

std::vector<std::string> perf_maps_of_launch(const std::set<std::int64_t>& dotnet_pids) {
  return user_has_set("PerfMapEnabled") ? std::vector<std::string>() : map_files_of(dotnet_pids);
}

void PerfMapRequests::ask(std::int64_t pid) {
  const ProcessFacts facts = inspect_process(pid);
  if (!facts.has_dotnet_runtime.value_or(false) || writes_map_already(facts)) return;
  try {
    tell_runtime(facts, enable_perf_map_command(), timeout_);
    asked_.insert(pid);
    if (map_files_of({pid}).empty()) {
      diagnostics_.warn(
          formatted("process {0} lists its .NET code in a folder of its own, as in a container, so that code has no "
                    "names. Record inside the container, or copy its perf-*.map beside the kept trace as perf-{0}.map",
                    pid));
    }
  } catch (const Error& error) {
    diagnostics_.warn(
        formatted("process {} gives no names for its .NET code: {}. Start it with DOTNET_PerfMapEnabled=3", pid,
                  error.message()));
  }
}

std::vector<std::string> PerfMapRequests::files() const { return map_files_of(asked_); }

PerfMapRequests::~PerfMapRequests() {
  for (const std::int64_t pid : asked_) {
    try {
      tell_runtime(inspect_process(pid), disable_perf_map_command(), timeout_);
    } catch (const std::exception&) {
      continue;  // It has ended, and writes no more.
    }
  }
}

}  // namespace t2s::record
