// The info command: what a trace holds.
#pragma once

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

void info(Job& job);

}  // namespace t2s
