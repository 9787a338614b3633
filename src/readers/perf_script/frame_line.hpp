// The lines of a call chain in `perf script` text. All views are into the lines.
#pragma once

#include <optional>
#include <string_view>

#include "readers/perf/frame_namer.hpp"

namespace t2s::perf {

constexpr std::string_view inlined_suffix = " (inlined)";

//   address symbol[+0xoffset] (module)
//     [file:line [(inlined)]]
std::optional<FrameLine> parse_frame_line(std::string_view line);
// Whether this is what -F +srcline, +srccode, +insn or +iregs prints after a frame.
bool is_frame_detail(std::string_view line);
// Adds what such a line says of the frame's source, if anything.
void add_source_line(std::string_view detail, FrameLine& frame);

// Whether the frame ends in a module as perf prints one, and not in some other text in parentheses.
bool has_module_path(const FrameLine& frame);

}  // namespace t2s::perf
