// Folded stacks: frames joined by semicolons, and then a weight.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_folded(std::string_view head);
void read_folded(Bundle& bundle, ReadContext& context);

}  // namespace t2s
