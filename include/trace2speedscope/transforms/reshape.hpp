// Transforms of stacks, for a source with one metric. Each leaves a valid source, and says what it conserves.
// Flags are by frame id.
#pragma once

#include <functional>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/transforms/pattern.hpp"

namespace t2s {

using FrameFlags = std::vector<bool>;

// These drop whole samples, and change no other.
struct SampleFilter {
  std::vector<FrameFlags> required;  // a sample must pass through a frame of each
  FrameFlags excluded;
  FrameFlags excluded_leaves;
  std::vector<bool> excluded_stacks;  // by stack id
};
void filter_samples(StackSource& source, const SampleFilter& filter);

// By stack id: whether a thread with that stack does nothing but wait. A heuristic.
std::vector<bool> waiting_stacks(const StackSource& source);

// Drops samples with no such frame, and roots the others at their outermost.
void focus_on(StackSource& source, const FrameFlags& roots);

// All below conserve the weight of every thread.

// What becomes of a frame. Neighbours in one group merge into the outermost.
struct FrameFate {
  bool folded = false;
  FrameId replacement = FrameId::invalid;  // invalid: it stays as it is
  std::uint32_t group = 0;                 // 0: none
};
// A stack that would lose all its frames keeps the outermost.
void group_and_fold(StackSource& source, const std::vector<FrameFate>& fates);

// Frames that end up with one name and module become one, whatever their kinds. `buffer` may hold a new name.
using Rename = std::function<Frame(const Frame& frame, std::string& buffer)>;
void rename_frames(StackSource& source, const Rename& rename);

// A call to a frame that is already on the stack returns to that frame. Conserves each function's self weight.
void collapse_recursion(StackSource& source);
void invert_stacks(StackSource& source);
// Subtrees lighter than `least` go to their callers, or to [small] if they have none.
void fold_light_subtrees(StackSource& source, Weight least);

// Replaces the middle of deeper stacks with [too deep], and returns the samples affected. Conserves self weights.
std::uint64_t limit_depth(StackSource& source, std::uint32_t most_frames);

// Replaces [truncated] by the callers that a thread's neighbouring samples agree on. Returns the samples repaired.
std::uint64_t repair_truncated_stacks(StackSource& source);

enum class ThreadFrames : std::uint8_t { none, leaf, root };
// With `process_roots`, stacks start with their process's name if the source has several.
void add_owner_frames(StackSource& source, bool process_roots, ThreadFrames thread_frames);

// Weighs every sample 1.
void count_samples(StackSource& source);

}  // namespace t2s
