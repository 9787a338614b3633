// Which member of a zip archive is the trace.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s {

// The index of the member to go on with: the trace, or else the one archive inside. It warns of traces in other
// formats, which are passed over, and throws if the choice is not clear. `named_format` is that of --input-format, or
// empty.
std::size_t choose_member(const std::vector<Member>& members, std::string_view named_format, Diagnostics& diagnostics);

}  // namespace t2s
