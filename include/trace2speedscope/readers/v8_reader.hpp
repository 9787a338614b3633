// The .cpuprofile and .heapprofile files of V8, as Node.js and Chromium's DevTools save them.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_v8(std::string_view head);
void read_v8(Bundle& bundle, ReadContext& context);

}  // namespace t2s
