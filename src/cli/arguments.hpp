// From arguments and a config file to a Request.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "config.hpp"
#include "option_table.hpp"

namespace t2s::cli {

// Text to print in place of any work, such as the help.
struct Answer {
  std::string text;
};

// Throws a usage error.
std::variant<Request, Answer> parse_arguments(std::vector<std::string> arguments);

}  // namespace t2s::cli
