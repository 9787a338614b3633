// The convert command.
#pragma once

#include <string>

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

// Returns the path that was written.
std::string convert(Job& job);

}  // namespace t2s
