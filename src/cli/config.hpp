// Config files: TOML whose keys are long options. A key that belongs to another command is passed over, so that one
// file can serve them all.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace t2s::cli {

// The values of options by their long names. A flag that is set has one empty value, and one that is not has none.
using OptionValues = std::map<std::string, std::vector<std::string>>;

// Throws a usage error.
OptionValues read_config(const std::string& path);

}  // namespace t2s::cli
