// A source's stacks as a view will show them, beside its raw ones. Filters judge a sample by both, so that a pattern
// may name a frame that the readable view hides as well as a marker that it adds.
#pragma once

#include <optional>
#include <vector>

#include "trace2speedscope/transforms/filter.hpp"
#include "trace2speedscope/transforms/frame_names.hpp"
#include "trace2speedscope/transforms/readable_stacks.hpp"
#include "trace2speedscope/views/inventory.hpp"

namespace t2s {

class ViewStacks {
 public:
  // In the readable view, the functions that a pattern of `roots` names stay even if they are all plumbing.
  ViewStacks(StackSource& source, View view, const std::vector<Pattern>& roots);

  // Null in the raw view.
  [[nodiscard]] const ReadableFunctions* readable_functions() const { return functions_ ? &*functions_ : nullptr; }
  // The async work that the readable view shows without the code that started it.
  [[nodiscard]] const Amount& resumed() const { return resumed_; }
  // Of the frames that a sample has in either form.
  [[nodiscard]] FrameNames names() const;

  // These are by the id of a raw stack.
  [[nodiscard]] StackFlags passing_through(const FrameFlags& frames) const;
  [[nodiscard]] StackFlags ending_in(const FrameFlags& frames) const;
  [[nodiscard]] StackFlags waiting() const;
  // Those that are off the CPU though they are ready to run. The raw view does not tell them from waits.
  [[nodiscard]] StackFlags preempted() const;

  // Gives the source the view's stacks. The functions above are of no use afterwards.
  void apply();

 private:
  [[nodiscard]] FrameFlags shown_frames() const;
  [[nodiscard]] StackFlags with_readable(StackFlags raw, const StackFlags& readable) const;
  template <class Test>
  [[nodiscard]] StackFlags ending_in_marker(Test test) const;

  StackSource& source_;
  Amount resumed_;
  std::optional<ReadableFunctions> functions_;
  std::optional<ReadableStacks> readable_;
};

}  // namespace t2s
