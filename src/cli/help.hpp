// The text of --help.
#pragma once

#include <string>

#include "option_table.hpp"

namespace t2s::cli {

std::string help_text(const CommandSpec& command);
// "-o, --output FILE"
std::string option_synopsis(const OptionSpec& option);
// Its help, with its choices.
std::string option_description(const OptionSpec& option);

}  // namespace t2s::cli
