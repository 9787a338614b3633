// The part of the readable view that must come before any filter, since it changes what a function is found under.
#pragma once

#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// A continuation can run on top of the method whose completion it awaited, which did not call it. Such a stack loses
// the callers that are not its own. Returns, by stack, which ones run resumed code of the application. A logical stack
// shows no resumption, so these are the ones that lack their callers. It is empty if there are none.
std::vector<bool> cut_inline_continuations(StackSource& source);

}  // namespace t2s
