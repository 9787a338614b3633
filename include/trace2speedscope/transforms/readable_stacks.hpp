// The stacks of the readable view. They are made from frames that still have the recorder's names, since patterns are
// tested against those too. Every thread keeps its weight.
#pragma once

#include <vector>

#include "trace2speedscope/transforms/inline_continuations.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {

struct ReadableStacks {
  StackTable stacks;         // over the source's own frames
  std::vector<StackId> ids;  // by the id of each stack in the source that has samples; never the root
};

// Hides plumbing, makes one frame of an async method and its stub, and ends a waiting stack in a marker that says why
// it waits. A stack of nothing but plumbing ends in [runtime]. It adds those markers to the source's frames, and a
// frame for each C++ lambda that std::function or std::thread has inlined. A frame that is `kept` stays although it is
// plumbing; the flags may be fewer than the frames, or none.
ReadableStacks readable_stacks(StackSource& source, const FrameFlags& kept);

// By frame id: whether the readable view hides it wherever it stands.
FrameFlags plumbing_frames(const FrameTable& frames);

}  // namespace t2s
