// The report on a profile that is about waits and has no running time: Go's block, mutex and goroutine profiles.
#pragma once

#include "trace2speedscope/analysis/report.hpp"

namespace t2s {

// Whether that is what the first metric measures.
bool measures_delays(const StackSource& source);
// In place of make_report(), to which every stack that is no known wait is running code.
Report make_delay_report(const StackSource& source, const RawEvidence& raw);

}  // namespace t2s
