// The lines of a call chain in `perf script` text. All views are into the lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace t2s::perf {

//   address symbol[+0xoffset] (module)
//     [file:line [(inlined)]]
struct FrameLine {
  std::uint64_t address = 0;
  std::string_view symbol{};
  std::string_view module{};
  std::string_view source_file{};
  std::uint32_t source_line = 0;
  bool inlined = false;
};

constexpr std::string_view inlined_suffix = " (inlined)";

std::optional<FrameLine> parse_frame_line(std::string_view line);
// Whether this is what -F +srcline, +srccode, +insn or +iregs prints after a frame.
bool is_frame_detail(std::string_view line);
// Adds what such a line says of the frame's source, if anything.
void add_source_line(std::string_view detail, FrameLine& frame);

// Whether the frame ends in a module as perf prints one, and not in some other text in parentheses.
bool has_module_path(const FrameLine& frame);
// Whether the kernel runs this function only to serve a hardware or software interrupt.
bool is_interrupt_handler(std::string_view symbol);

}  // namespace t2s::perf
