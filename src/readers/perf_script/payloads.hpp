// The text that `perf script` prints after the header of a side record or of a context switch.
#pragma once

#include <optional>
#include <string_view>

#include "readers/perf/sample_sink.hpp"

namespace t2s::perf {

void read_side_record(const Header& header, SampleSink& sink);
// Nothing unless the payload has both sides of the switch.
std::optional<TracedSwitch> parse_traced_switch(std::string_view payload);

}  // namespace t2s::perf
