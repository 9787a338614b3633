// pprof's profile.proto, not yet compressed.
#pragma once

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_pprof(const MetricView& profile, const WriteOptions& options, Output& out);

}  // namespace t2s
