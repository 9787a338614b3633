// The comments that `perf script --header` prints first, each as "# key : value".
#pragma once

#include <string_view>

#include "trace2speedscope/model/about.hpp"

namespace t2s::perf {

// Whether the comment has a key that only perf prints.
bool is_preamble_line(std::string_view line);
// Takes perf's version and the date. The command line and the host's name may be private, and are left alone.
void read_preamble_line(std::string_view line, About& about);

}  // namespace t2s::perf
