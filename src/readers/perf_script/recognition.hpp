// Tells perf's text from other text. It has no signature, and the parser is lenient enough to find samples in logs and
// in the output of other profilers, so this asks for something that only perf prints.
#pragma once

#include <string_view>

namespace t2s::perf {

bool is_perf_text(std::string_view head);

}  // namespace t2s::perf
