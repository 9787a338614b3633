// Chromium's trace events: slices of time, and the CPU profiles inside a DevTools recording.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_chromium(std::string_view head);
void read_chromium(Bundle& bundle, ReadContext& context);

}  // namespace t2s
