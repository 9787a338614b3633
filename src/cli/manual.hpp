// The manual page and the command reference, both made from the option table.
#pragma once

#include <string>

namespace t2s::cli {

std::string manual_page();
std::string command_reference();

}  // namespace t2s::cli
