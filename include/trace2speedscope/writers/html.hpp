// One page that needs no network. The profile goes in as JSON, which assets/page_model.js describes.
#pragma once

#include "trace2speedscope/writers/write_options.hpp"

namespace t2s {

void write_html(const MetricView& profile, const WriteOptions& options, Output& out);

}  // namespace t2s
