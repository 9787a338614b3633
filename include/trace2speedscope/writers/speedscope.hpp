// The format of https://www.speedscope.app/file-format-schema.json. A timeline is an evented profile; all else is a
// sampled one.
#pragma once

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_speedscope(const MetricView& profile, const WriteOptions& options, Output& out);

}  // namespace t2s
