// .NET lists the code that it compiles in /tmp/perf-PID.map, but only when it is asked to.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

// What a command needs so that each .NET process in it writes a map. The user's own values are kept.
ChildProcess::Environment perf_map_environment();
// The files that those processes wrote because of perf_map_environment().
std::vector<std::string> perf_maps_of_launch(const std::set<std::int64_t>& dotnet_pids);

// Has running .NET processes write maps while it exists. A process that writes one anyway is left alone.
class PerfMapRequests {
 public:
  PerfMapRequests(const Settings& settings, Diagnostics& diagnostics)
      : timeout_(settings.timeout), diagnostics_(diagnostics) {}
  PerfMapRequests(const PerfMapRequests&) = delete;
  PerfMapRequests& operator=(const PerfMapRequests&) = delete;
  ~PerfMapRequests();

  // Does nothing for a process that is not .NET, and warns if one that is cannot be asked.
  void ask(std::int64_t pid);
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  std::chrono::milliseconds timeout_;
  Diagnostics& diagnostics_;
  std::set<std::int64_t> asked_;
};

}  // namespace t2s::record
