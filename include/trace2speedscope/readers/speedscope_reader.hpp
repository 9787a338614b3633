// speedscope files, ours and other tools'.
#pragma once

#include <string_view>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

bool looks_like_speedscope(std::string_view head);
void read_speedscope(Bundle& bundle, ReadContext& context);

}  // namespace t2s
