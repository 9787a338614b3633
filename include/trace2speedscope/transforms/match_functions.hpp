// A change elsewhere in a program renumbers what its compiler generates and moves the lines of a script. A comparison
// would then show one function as gone and another as new.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Gives a function that only `before` has the name and position of one that only `after` has, if the two differ in
// nothing but such numbers. Both sources are projected.
void match_renumbered_functions(StackSource& before, StackSource& after);

}  // namespace t2s
