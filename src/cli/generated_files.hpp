// The manual page, the command reference and the shell completions, all made from the option table.
#pragma once

#include <string>
#include <string_view>

namespace t2s::cli {

// `kind` is man, markdown, bash, zsh, fish or powershell.
std::string generate_file(std::string_view kind);

std::string manual_page();
std::string command_reference();

}  // namespace t2s::cli
