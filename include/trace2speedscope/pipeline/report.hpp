// The report command: where the time went, and why.
#pragma once

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s {

void report(Job& job);

}  // namespace t2s
