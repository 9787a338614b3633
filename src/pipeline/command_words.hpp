// A command line that was given as one argument.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s {

// Splits it as a POSIX shell would, by blanks, quotes and backslashes, and expands nothing. Throws a usage error if it
// is empty, has an open quote, or has an operator that only a shell could carry out.
std::vector<std::string> split_command_line(std::string_view line);

}  // namespace t2s
