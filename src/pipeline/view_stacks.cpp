#include "view_stacks.hpp"

#include <utility>

#include "trace2speedscope/transforms/known_waits.hpp"

namespace t2s {
namespace {

bool any_in_both(const FrameFlags& a, const FrameFlags& b) {
  for (std::size_t id = 0; id < a.size() && id < b.size(); ++id) {
    if (a[id] && b[id]) return true;
  }
  return false;
}

Amount amount_in(const StackSource& source, const std::vector<bool>& stacks) {
  Amount amount;
  if (stacks.empty()) return amount;
  for (const Track& track : MetricView(source).tracks) {
    for (const Run& run : track.runs) {
      if (stacks[index_of(run.stack)]) amount += {run.samples, run.weight};
    }
  }
  return amount;
}

}  // namespace

ViewStacks::ViewStacks(StackSource& source, View view, const std::vector<Pattern>& roots) : source_(source) {
  // A stored profile that is readable has no other form.
  if (view == View::raw || source.view == View::readable) return;
  resumed_ = amount_in(source, cut_inline_continuations(source));
  functions_.emplace(source.frames);
  readable_ = readable_stacks(source, {});
  if (roots.empty()) return;

  const FrameNames all_names = names();
  const FrameFlags shown = shown_frames();
  FrameFlags kept;
  for (const Pattern& root : roots) {
    const FrameFlags matches = all_names.matching(root);
    if (any_in_both(matches, shown)) continue;
    kept.resize(matches.size());
    for (std::size_t id = 0; id < matches.size(); ++id) kept[id] = kept[id] || matches[id];
  }
  if (!kept.empty()) readable_ = readable_stacks(source, kept);
}

FrameFlags ViewStacks::shown_frames() const {
  FrameFlags shown(source_.frames.size());
  if (!readable_) return shown;
  std::vector<bool> visited(readable_->stacks.size());
  for (const Track& track : source_.tracks) {
    for (const Run& run : track.runs) {
      StackId stack = readable_->ids[index_of(run.stack)];
      for (; stack != StackId::root && !visited[index_of(stack)]; stack = readable_->stacks[stack].parent) {
        visited[index_of(stack)] = true;
        shown[index_of(readable_->stacks[stack].frame)] = true;
      }
    }
  }
  return shown;
}

FrameNames ViewStacks::names() const {
  FrameFlags used = used_frames(source_);
  const FrameFlags shown = shown_frames();
  for (std::size_t id = 0; id < used.size(); ++id) used[id] = used[id] || shown[id];
  return {source_.frames, used, readable_functions()};
}

StackFlags ViewStacks::with_readable(StackFlags raw, const StackFlags& readable) const {
  if (!readable_) return raw;
  for (const Track& track : source_.tracks) {
    for (const Run& run : track.runs) {
      if (readable[index_of(readable_->ids[index_of(run.stack)])]) raw[index_of(run.stack)] = true;
    }
  }
  return raw;
}

StackFlags ViewStacks::passing_through(const FrameFlags& frames) const {
  StackFlags raw = stacks_passing_through(source_.stacks, frames);
  return readable_ ? with_readable(std::move(raw), stacks_passing_through(readable_->stacks, frames)) : raw;
}

StackFlags ViewStacks::ending_in(const FrameFlags& frames) const {
  StackFlags raw = stacks_ending_in(source_.stacks, frames);
  return readable_ ? with_readable(std::move(raw), stacks_ending_in(readable_->stacks, frames)) : raw;
}

template <class Test>
StackFlags ViewStacks::ending_in_marker(Test test) const {
  FrameFlags markers(source_.frames.size());
  for (std::size_t id = 0; id < markers.size(); ++id) markers[id] = test(source_.frames.marker_of(id_at<FrameId>(id)));
  if (!readable_) return stacks_ending_in(source_.stacks, markers);
  return with_readable(StackFlags(source_.stacks.size()), stacks_ending_in(readable_->stacks, markers));
}

StackFlags ViewStacks::waiting() const {
  return readable_ || source_.view == View::readable ? ending_in_marker(is_wait) : waiting_stacks(source_);
}

StackFlags ViewStacks::preempted() const {
  if (!readable_ && source_.view == View::raw) return StackFlags(source_.stacks.size());
  return ending_in_marker([](Marker marker) { return marker == Marker::preempted; });
}

void ViewStacks::apply() {
  if (!readable_) return;
  source_.stacks = std::move(readable_->stacks);
  remap_runs(source_, readable_->ids);
  source_.view = View::readable;
  readable_.reset();
}

}  // namespace t2s
