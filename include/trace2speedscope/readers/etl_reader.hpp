// Event Tracing for Windows: one file, or the unmerged parts of a recording.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_etl(std::string_view head);
void read_etl(Bundle& bundle, ReadContext& context);

}  // namespace t2s
