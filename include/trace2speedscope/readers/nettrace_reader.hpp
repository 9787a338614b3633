// The .NET runtime's EventPipe traces, versions 3 to 6.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_nettrace(std::string_view head);
void read_nettrace(Bundle& bundle, ReadContext& context);

}  // namespace t2s
