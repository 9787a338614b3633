// A C++ compiler usually inlines a lambda into the function through which std::function or std::thread calls it. The
// lambda's code then runs under a name such as
//
//   std::_Function_handler<void (), Cart::pay()::{lambda()#1}>::_M_invoke
//
// Hiding that frame as plumbing would give the lambda's time to its caller, so it stands for the lambda instead.
#pragma once

#include <vector>

#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

// Adds a frame for each such lambda. By the id of each frame that was there before, the result is the frame to use in
// its stead, which for most is itself. A frame that is `kept` stays; the flags may be fewer than the frames.
std::vector<FrameId> add_closure_frames(FrameTable& frames, const FrameFlags& kept);

}  // namespace t2s
