// Both transforms make one pass over the stack tree. A node's result follows from its parent's and from the traits of
// its own frame.
#include "trace2speedscope/transforms/readable_stacks.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "frame_traits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// A stack of nothing but plumbing ends in this frame.
constexpr std::string_view runtime_frame_name = "[runtime]";

// Imported weights may be anything, so they may hold waits. Counts of events and of bytes do not.
bool may_hold_waits(const StackSource& source) {
  if (source.metrics.empty()) return false;
  const Metric& metric = source.metrics.front();
  if (metric.role == MetricRole::cpu || metric.unit == Unit::bytes) return false;
  return metric.unit == Unit::nanoseconds || source.sample_counts == SampleCounts::none;
}

// What a node of the source's tree has become, and what its callees need to know of it.
struct ReadableNode {
  StackId shown = StackId::root;
  // The part of `shown` that stays if the stack turns out to be waiting.
  StackId above_wait = StackId::root;
  // Why the stack waits, if it does.
  Marker reason = Marker::none;
  bool blocks : 1 = false;
  bool hides_callees : 1 = false;
  bool has_user_frame : 1 = false;
  bool is_in_kernel : 1 = false;
};

class ReadableTree {
 public:
  ReadableTree(StackSource& source, const FrameFlags& kept, std::vector<FrameTraits> traits)
      : source_(source), kept_(kept), traits_(std::move(traits)), infers_waits_(may_hold_waits(source)) {}

  ReadableStacks build() && {
    const StackTable& old = source_.stacks;
    std::vector<ReadableNode> nodes(old.size());
    stacks_.reserve(old.size());
    for (std::size_t id = 1; id < nodes.size(); ++id) {
      const StackNode& node = old[id_at<StackId>(id)];
      nodes[id] = call(nodes[index_of(node.parent)], node.frame);
    }
    std::vector<StackId> ids(old.size(), StackId::root);
    for (const Track& track : source_.tracks) {
      for (const Run& run : track.runs) {
        StackId& id = ids[index_of(run.stack)];
        if (id == StackId::root) id = end_stack(nodes[index_of(run.stack)], old[run.stack].frame);
      }
    }
    return {std::move(stacks_), std::move(ids)};
  }

 private:
  [[nodiscard]] bool is_kept(FrameId frame) const { return index_of(frame) < kept_.size() && kept_[index_of(frame)]; }

  // The root and the markers that this class adds have no traits.
  [[nodiscard]] FrameTraits leaf_traits(StackId stack) const {
    const std::size_t frame = index_of(stacks_[stack].frame);
    return frame < traits_.size() ? traits_[frame] : FrameTraits();
  }

  ReadableNode call(ReadableNode node, FrameId frame) {
    const FrameTraits& traits = traits_[index_of(frame)];
    if (traits.marker != Marker::none) {
      const StackId stack =
          is_wait(traits.marker) ? end_in_wait(node, traits.marker) : stacks_.child(node.shown, frame);
      return {.shown = stack, .above_wait = stack};
    }
    const bool is_inside_wait = follow_wait(node, traits);
    if (traits.plumbing == Plumbing::invoker && leaf_traits(node.shown).may_lead_to_invoker) remove_leaf(node);
    if (is_kept(frame) || !is_hidden(node, traits)) {
      show(node, frame, traits);
      if (!is_inside_wait || is_kept(frame)) node.above_wait = node.shown;
    }
    if (traits.plumbing == Plumbing::hidden_with_callees) node.hides_callees = true;
    return node;
  }

  // Updates what is known of a wait, and returns whether the frame is cut from the end of a waiting stack.
  static bool follow_wait(ReadableNode& node, const FrameTraits& traits) {
    if (traits.wait == WaitPart::kernel_entry) node.is_in_kernel = true;
    // Windows calls back from the kernel into user mode.
    if (traits.is_kernel) node.is_in_kernel = false;
    const bool is_kernel = traits.is_kernel || node.is_in_kernel;
    if (!is_kernel) node.has_user_frame = true;

    const bool starts_work = traits.plumbing == Plumbing::dispatch || traits.plumbing == Plumbing::resumption;
    const bool is_plain_code = traits.plumbing == Plumbing::none && traits.wait == WaitPart::none &&
                               !traits.is_unnamed && !is_kernel && !node.hides_callees;
    if (starts_work || is_plain_code) {
      node.reason = Marker::none;
      node.blocks = false;
    }
    // A recorder that sees the kernel's frames also says when a thread is off the CPU.
    if (is_kernel && node.reason != Marker::idle) node.blocks = false;
    if (traits.blocks) node.blocks = true;
    node.reason = combined_reason(node.reason, traits.reason);

    // A kernel thread has no other frames to be known by.
    if (is_kernel && node.has_user_frame) return true;
    return traits.wait != WaitPart::none && traits.wait != WaitPart::caller;
  }

  static Marker combined_reason(Marker outer, Marker inner) {
    if (inner == Marker::none || outer == Marker::idle) return outer;
    const bool inner_decides = outer == Marker::none || outer == Marker::preempted || inner == Marker::preempted;
    return inner_decides ? inner : outer;
  }

  // Under the application's own code, a frame with no name may be a whole method that was unloaded, so it stays.
  [[nodiscard]] bool is_hidden(const ReadableNode& node, const FrameTraits& traits) const {
    return node.hides_callees || traits.plumbing != Plumbing::none ||
           (traits.is_unknown && leaf_traits(node.shown).is_dotnet_library);
  }

  void show(ReadableNode& node, FrameId frame, const FrameTraits& traits) {
    // Several frames in a row that say only "somewhere in this module" say no more than one.
    if (traits.is_unnamed && stacks_[node.shown].frame == frame) return;
    if (traits.is_managed || traits.async_method != 0) {
      if (ends_in_stub_of(node.shown, traits)) remove_leaf(node);
    }
    node.shown = stacks_.child(node.shown, frame);
  }

  [[nodiscard]] bool ends_in_stub_of(StackId stack, const FrameTraits& callee) const {
    const FrameTraits caller = leaf_traits(stack);
    if (caller.is_unknown) {
      // Native code that calls back into the application does so through a stub.
      return !callee.is_dotnet_library && !is_kept(stacks_[stack].frame) &&
             leaf_traits(stacks_[stack].parent).is_managed;
    }
    if (callee.async_method == 0 || caller.async_method != callee.async_method) return false;
    return caller.is_entry_point || (callee.is_state_machine && !caller.is_state_machine);
  }

  void remove_leaf(ReadableNode& node) const {
    const StackId caller = stacks_[node.shown].parent;
    if (node.above_wait == node.shown) node.above_wait = caller;
    node.shown = caller;
  }

  StackId end_in_wait(const ReadableNode& node, Marker recorded) {
    const bool is_idle_spin = recorded == Marker::preempted && node.reason == Marker::idle && node.blocks;
    const bool knows_better = is_idle_spin || (recorded == Marker::waiting && node.reason != Marker::none);
    return stacks_.child(node.above_wait, marker_frame(knows_better ? node.reason : recorded));
  }

  FrameId marker_frame(Marker marker) {
    const auto found =
        std::find_if(markers_.begin(), markers_.end(), [&](const auto& entry) { return entry.first == marker; });
    if (found != markers_.end()) return found->second;
    const std::string_view name = marker == Marker::other ? runtime_frame_name : marker_name(marker);
    return markers_.emplace_back(marker, source_.frames.marker(marker, name)).second;
  }

  StackId end_stack(const ReadableNode& node, FrameId leaf) {
    if (node.blocks && infers_waits_) return end_in_wait(node, Marker::waiting);
    const FrameTraits& traits = traits_[index_of(leaf)];
    if (stacks_[node.shown].frame == leaf) return node.shown;
    if (traits.plumbing == Plumbing::invoker && !node.hides_callees) return stacks_.child(node.shown, leaf);
    const bool has_code = node.shown != StackId::root && leaf_traits(node.shown).marker == Marker::none;
    return has_code || traits.marker != Marker::none ? node.shown
                                                     : stacks_.child(node.shown, marker_frame(Marker::other));
  }

  StackSource& source_;
  const FrameFlags& kept_;
  std::vector<FrameTraits> traits_;
  bool infers_waits_;
  StackTable stacks_;
  std::vector<std::pair<Marker, FrameId>> markers_;
};

// Every frame that resumes a method, or that can be resumed, has one of these words in its name.
bool may_have_continuations(const FrameTable& frames) {
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const std::string_view name = frames[id_at<FrameId>(id)].name;
    if (contains(name, "MoveNext") || contains(name, "Continuation")) return true;
  }
  return false;
}

struct ContinuationNode {
  // The frames before the first that anybody wrote: the thread's markers, its start and the pool's dispatch.
  StackId base = StackId::root;
  bool is_base = true;
  // Whether the stack has frames that a continuation must lose.
  bool has_callers = false;
  // Whether a task was completed, with only plumbing since.
  bool completes = false;
};

}  // namespace

void cut_inline_continuations(StackSource& source) {
  if (source.view == View::readable || !may_have_continuations(source.frames)) return;
  const std::vector<FrameTraits> traits = frame_traits(source.frames);
  std::vector<ContinuationNode> nodes(source.stacks.size());
  rewrite_stacks(source, [&](StackTable& stacks, StackId parent, StackId old) {
    const FrameId frame = source.stacks[old].frame;
    const FrameTraits& called = traits[index_of(frame)];
    ContinuationNode node = nodes[index_of(source.stacks[old].parent)];
    // The JIT may have inlined every frame between the completion and the method that resumes.
    const bool resumes = called.plumbing == Plumbing::resumption || (node.completes && called.is_state_machine);
    const StackId stack = stacks.child(resumes && node.has_callers ? node.base : parent, frame);
    const bool is_plumbing = called.plumbing != Plumbing::none;
    node.completes = called.plumbing == Plumbing::completion || (node.completes && is_plumbing);
    const bool is_caller = !is_plumbing && called.marker != Marker::process && called.marker != Marker::thread;
    node.has_callers = is_caller || (node.has_callers && !resumes);
    node.is_base = node.is_base && !is_caller;
    if (node.is_base) node.base = stack;
    nodes[index_of(old)] = node;
    return stack;
  });
}

ReadableStacks readable_stacks(StackSource& source, const FrameFlags& kept) {
  std::vector<FrameTraits> traits(source.frames.size());
  if (source.view == View::raw) traits = frame_traits(source.frames);
  return ReadableTree(source, kept, std::move(traits)).build();
}

FrameFlags plumbing_frames(const FrameTable& frames) {
  const std::vector<FrameTraits> traits = frame_traits(frames);
  FrameFlags flags(traits.size());
  for (std::size_t id = 0; id < flags.size(); ++id)
    flags[id] = traits[id].plumbing != Plumbing::none && traits[id].plumbing != Plumbing::invoker;
  return flags;
}

}  // namespace t2s
