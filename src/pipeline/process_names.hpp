// Every `dotnet X.dll` has the same name, which tells a reader nothing.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Fills Process::application from the command lines. Call it before those are hidden.
void find_applications(StackSource& source);
// For the readable view.
void name_processes_after_applications(StackSource& source);

}  // namespace t2s
