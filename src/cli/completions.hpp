// The shell completions, made from the option table.
#pragma once

#include <string>
#include <string_view>

namespace t2s::cli {

// For --generate. `kind` is bash, zsh, fish or powershell, or else man or markdown for the manual.
std::string generate_file(std::string_view kind);

}  // namespace t2s::cli
