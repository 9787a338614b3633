// Records a perf.data of any Linux program, with its threads and descendants, through the kernel's perf events.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/perf_events.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

struct Sampling {
  std::uint32_t frequency = 999;
  // Copies the registers and the top of the stack for the reader to unwind. Without it the kernel follows frame
  // pointers.
  bool copies_stacks = false;
  bool with_switches = false;
  // Counts cycles where the machine can. The software clock is the default, since only times compare across machines.
  bool prefers_cycles = false;
};

// These end as launch() and attach() do. They ignore the settings that are about .NET's tracing.
Outcome launch_with_perf(const std::vector<std::string>& command, PerfEvents& kernel, const Sampling& sampling,
                         const Settings& settings, Diagnostics& diagnostics);
Outcome attach_with_perf(std::int64_t pid, PerfEvents& kernel, const Sampling& sampling, const Settings& settings,
                         Diagnostics& diagnostics);

}  // namespace t2s::record
