#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// For rows by line or by file. Most .NET stacks end in a library that came without its PDB, in a wait or in a type,
// and what a reader can act on is the line that led there. So where a stack has a .NET frame with a source file, it is
// cut after the last frame that has one or is the application's. Returns whether that cut any sample's stack.
bool charge_to_calling_lines(StackSource& source);

// A row by line falls back on the function's first line. For a .NET method that would pass for the line that ran.
void forget_managed_first_lines(StackSource& source);

}  // namespace t2s
