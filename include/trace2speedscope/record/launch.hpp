// Records a nettrace from a command's first instruction. The command is told to connect to us, and its runtime waits
// until we resume it.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

// Ends when the time is up, at Ctrl+C, or with the command. A command that outlasts the recording is told to end.
Outcome launch(const std::vector<std::string>& command, const Settings& settings, Diagnostics& diagnostics);

}  // namespace t2s::record
