// The comments that `perf script --header` prints first, each as "# key : value".
#pragma once

#include <optional>
#include <string_view>

#include "readers/perf/event_weights.hpp"
#include "trace2speedscope/model/about.hpp"

namespace t2s::perf {

// Whether the comment has a key that only perf prints.
bool is_preamble_line(std::string_view line);
// Takes perf's version and the date. The command line and the host's name may be private, and are left alone.
void read_preamble_line(std::string_view line, About& about);
// Nothing unless the comment describes an event. The name is a view into the line.
std::optional<EventDescription> event_described_in(std::string_view line);

}  // namespace t2s::perf
