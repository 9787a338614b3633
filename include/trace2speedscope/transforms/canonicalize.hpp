// The one order of frames, stacks and tracks, which is why equal content gives equal bytes on any system.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// Drops what no sample uses, and numbers the rest in an order that depends on nothing but the content: frames by name,
// stacks depth first, tracks heaviest first (in the readable view, by their work). Writers rely on it.
void canonicalize(StackSource& source);

}  // namespace t2s
