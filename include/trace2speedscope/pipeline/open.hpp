// The --open option.
#pragma once

#include <string>

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

// Shows a written file in its viewer. Failing to is only a warning.
void open_result(const std::string& path, Job& job);

}  // namespace t2s
