// The top command: the heaviest functions, lines, files, modules, threads or processes.
#pragma once

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

void top(Job& job);

}  // namespace t2s
