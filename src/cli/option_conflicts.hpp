// What options make of each other: those that overrule a config file's, and those that are left with nothing to do.
#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"

namespace t2s::cli {

// Drops the configured options that cannot go with one that was typed, such as `json = true` with --markdown.
void let_command_line_win(const OptionValues& typed, OptionValues& configured);

// A warning for each typed option that has no effect. A config file serves several commands, so its keys get none.
std::vector<std::string> idle_options(const Request& request, const OptionValues& typed);

}  // namespace t2s::cli
