// Fuzz targets for the stacks of PerfView, Apple's tools, DTrace, bpftrace and bcc.
#include "targets.hpp"

namespace t2s::test {

std::vector<FuzzTarget> stack_reports_fuzz_targets() { return {}; }

}  // namespace t2s::test
