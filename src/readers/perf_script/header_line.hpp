// The first line of a sample in `perf script` text. Its columns depend on perf's version, on -F and on the event, and a
// thread's name may be any text, so the line is read outwards from its time or its event. All views are into the line.
#pragma once

#include <optional>
#include <string_view>

#include "readers/perf/header.hpp"

namespace t2s::perf {

//   comm  [pid/]tid  [[cpu]]  [misc]  [secs.frac:]  [period]  [event:]  [payload]  [address symbol (module)]
std::optional<Header> parse_timed_header(std::string_view line);
// These two are looser, and for text that has no times, or neither times nor events.
std::optional<Header> parse_untimed_header(std::string_view line);
std::optional<Header> parse_bare_header(std::string_view line);

}  // namespace t2s::perf
