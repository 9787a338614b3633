// Quoting for the commands that a report suggests.
#pragma once

#include <string>
#include <string_view>

namespace t2s {

// A POSIX shell takes the result as one word with just that text.
std::string shell_word(std::string_view word);

}  // namespace t2s
