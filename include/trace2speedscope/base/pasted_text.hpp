// What text picks up on its way through a terminal or a log. Readers must not take it for part of a name, and the
// writer of folded stacks must not write a name that passes for it, so both ask here.
#pragma once

#include <optional>
#include <string_view>

namespace t2s {

// Whether the line is a shell's prompt with a command after it: "me@host:~$ head -n 50".
bool starts_with_prompt(std::string_view line);

struct LinePrefix {
  std::string_view text;         // the part of the line
  std::string_view description;  // "a time stamp"
  bool is_line_number = false;
};

// What a log or a tool such as `grep -n` seems to have put before the line. One line proves nothing; a file does.
std::optional<LinePrefix> line_prefix_of(std::string_view line);

// Whether a line that starts with this frame would pass for either of the above. A name in single quotes never does.
bool passes_for_pasted_text(std::string_view frame_name);

}  // namespace t2s
