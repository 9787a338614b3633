// One line of folded stacks: `root;child;leaf 123`.
#pragma once

#include <optional>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::folded {

// Whole units and millionths are summed apart, since a count of cycles has no room for six more digits.
struct Count {
  Weight whole = 0;
  Weight millionths = 0;
};

struct Line {
  std::string_view stack;
  Count count;
  // The count is above zero, but below half a millionth.
  bool count_vanished = false;
};

// Files that were joined with `cat` each bring their byte order mark.
std::string_view without_byte_order_mark(std::string_view line);
// An empty line counts as one.
bool is_comment(std::string_view line);
std::optional<Line> parse_line(std::string_view text);

}  // namespace t2s::folded
