// Two builds of one program or library often differ in their file names, and would then have no function in common.
#pragma once

#include <map>
#include <string>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Gives a module that only `before` has the name of one that only `after` has, if most of the named weight of each is
// in functions that both have. Returns the new names by the old.
std::map<std::string, std::string> match_renamed_modules(StackSource& before, const StackSource& after);

}  // namespace t2s
