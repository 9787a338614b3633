// The * and ? of a path, for systems whose shells leave them to the program.
#pragma once

#include <string>
#include <vector>

namespace t2s {

// Replaces each path by the files that it matches, in the order of their names and in any letter case. A path that
// matches nothing stays, so that the error names it. As in a Unix shell, a wildcard matches no leading dot.
std::vector<std::string> expand_wildcards(const std::vector<std::string>& paths);

}  // namespace t2s
