// Paths to remove if a signal or Ctrl+C ends the program. Each system keeps the list in its own way.
#pragma once

#include <string>

namespace t2s {

void remove_on_signal(const std::string& path);
void keep_on_signal(const std::string& path);

}  // namespace t2s
