// Which member of an archive is the trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s {

// Symbols, logs and the like are large or many, and some would pass for folded stacks.
enum class TraceChance : std::uint8_t { none, if_signed, any };
// By the name of a file in an archive or a folder.
TraceChance trace_chance_of(std::string_view name);

// The index of the member to go on with: the trace, or else the one archive inside. It warns of traces in other
// formats, which are passed over, and throws if the choice is not clear. `named_format` is that of --input-format, or
// empty.
std::size_t choose_member(const std::vector<Member>& members, std::string_view named_format, Diagnostics& diagnostics);

}  // namespace t2s
