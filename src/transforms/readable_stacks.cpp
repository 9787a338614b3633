// The stacks are made in one pass over the tree. A node's result follows from its parent's and from the traits of its
// own frame. Hidden frames go at once. Frames that may be the inside of a wait are added, since the stack may turn out
// to be running, and each node remembers the stack to go back to if it turns out to be waiting:
//
//   main;flush;usleep;nanosleep;schedule;[waiting]   becomes   main;flush;[sleep]
//   main;flush;usleep;nanosleep                      stays as it is
#include "trace2speedscope/transforms/readable_stacks.hpp"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "closure_frames.hpp"
#include "frame_traits.hpp"

namespace t2s {
namespace {

// A stack of nothing but plumbing ends in this frame.
constexpr std::string_view runtime_frame_name = "[runtime]";

constexpr int most_stubs = 8;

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
  // The part of `shown` that stays if the rest turns out to be .NET's start of a process or a thread.
  StackId above_host = StackId::root;
  // Why the stack waits, if it does.
  Marker reason = Marker::none;
  bool blocks : 1 = false;
  bool hides_callees : 1 = false;
  bool has_user_frame : 1 = false;
  bool has_managed_frame : 1 = false;
  bool is_in_kernel : 1 = false;
};

// Whether no rule has anything to say of the frame, as its caller or as its callee.
bool is_ordinary(const FrameTraits& traits) {
  return traits.marker == Marker::none && traits.plumbing == Plumbing::none && traits.wait == WaitPart::none &&
         traits.reason == Marker::none && traits.name_id == 0 && !traits.blocks && !traits.is_inlined_closure &&
         !traits.is_call_operator && !traits.is_unnamed && !traits.is_dynamic_method && !traits.is_kernel &&
         !traits.may_be_host;
}

// A ReadableNode for each node of the source's tree. Nearly all of a large tree is ordinary frames that call each
// other. Such a node is known from its new stack alone, so it takes 5 bytes here and skips the rules.
class ReadableNodes {
 public:
  enum class Form : std::uint8_t { whole, native, managed };

  explicit ReadableNodes(std::size_t size) : forms_(size), values_(size), whole_(1) {}

  ReadableNode operator[](StackId id) const {
    const Form form = form_of(id);
    if (form == Form::whole) return whole_[values_[index_of(id)]];
    const StackId stack = shown(id);
    return {.shown = stack,
            .above_wait = stack,
            .above_host = stack,
            .has_user_frame = true,
            .has_managed_frame = form == Form::managed};
  }
  [[nodiscard]] Form form_of(StackId id) const { return forms_[index_of(id)]; }
  // Only for a node that is not whole.
  [[nodiscard]] StackId shown(StackId id) const { return id_at<StackId>(values_[index_of(id)]); }

  void set_ordinary(std::size_t id, Form form, StackId stack) {
    forms_[id] = form;
    values_[id] = index_of(stack);
  }
  void set(std::size_t id, const ReadableNode& node, bool ends_in_ordinary_frame) {
    if (ends_in_ordinary_frame && !node.hides_callees && !node.is_in_kernel)
      return set_ordinary(id, node.has_managed_frame ? Form::managed : Form::native, node.shown);
    values_[id] = static_cast<std::uint32_t>(whole_.size());
    whole_.push_back(node);
  }

 private:
  std::vector<Form> forms_;
  std::vector<std::uint32_t> values_;  // the new stack, or an index into `whole_`
  std::vector<ReadableNode> whole_;
};

class ReadableTree {
 public:
  ReadableTree(StackSource& source, const FrameFlags& kept)
      : source_(source),
        kept_(kept),
        closures_(add_closure_frames(source.frames, kept)),
        traits_(frame_traits(source.frames, closures_)),
        infers_waits_(may_hold_waits(source)) {}

  ReadableStacks build() && {
    const StackTable& old = source_.stacks;
    const ReadableNodes nodes = visit_nodes();
    std::vector<StackId> ids(old.size(), StackId::root);
    for (const Track& track : source_.tracks) {
      for (const Run& run : track.runs) {
        StackId& id = ids[index_of(run.stack)];
        if (id != StackId::root) continue;
        id = nodes.form_of(run.stack) == Form::whole
                 ? end_stack(nodes[run.stack], closures_[index_of(old[run.stack].frame)])
                 : nodes.shown(run.stack);
      }
    }
    return {std::move(stacks_), std::move(ids)};
  }

 private:
  using Form = ReadableNodes::Form;

  ReadableNodes visit_nodes() {
    // By frame id: the form of an ordinary frame's own code, and Form::whole for any other frame.
    std::vector<Form> frame_forms;
    frame_forms.reserve(closures_.size());
    for (const FrameId frame : closures_) {
      const FrameTraits& traits = traits_[index_of(frame)];
      const Form form = traits.is_managed ? Form::managed : Form::native;
      frame_forms.push_back(is_ordinary(traits) ? form : Form::whole);
    }
    const StackTable& old = source_.stacks;
    ReadableNodes nodes(old.size());
    stacks_.reserve(old.size());
    for (std::size_t id = 1; id < old.size(); ++id) {
      const StackNode node = old[id_at<StackId>(id)];
      const Form caller = nodes.form_of(node.parent);
      const Form callee = frame_forms[index_of(node.frame)];
      if (callee != Form::whole && (caller == callee || caller == Form::managed)) {
        nodes.set_ordinary(id, caller, stacks_.child(nodes.shown(node.parent), node.frame));
      } else {
        nodes.set(id, call(nodes[node.parent], closures_[index_of(node.frame)]), callee != Form::whole);
      }
    }
    return nodes;
  }

  [[nodiscard]] bool is_kept(FrameId frame) const { return index_of(frame) < kept_.size() && kept_[index_of(frame)]; }

  // The root and the markers that this class adds have no traits.
  [[nodiscard]] FrameTraits leaf_traits(StackId stack) const {
    const std::size_t frame = index_of(stacks_[stack].frame);
    return frame < traits_.size() ? traits_[frame] : FrameTraits();
  }

  ReadableNode call(ReadableNode node, FrameId frame) {
    const FrameTraits& traits = traits_[index_of(frame)];
    if (traits.marker != Marker::none) {
      const StackId stack = end_in_marker(node, frame, traits.marker);
      return {.shown = stack, .above_wait = stack, .above_host = stack};
    }
    const bool is_inside_wait = follow_wait(node, traits);
    if (traits.plumbing == Plumbing::invoker || traits.is_inlined_closure) remove_way_to_invoker(node);
    if (traits.is_managed && !node.has_managed_frame) remove_host(node);
    if (is_kept(frame) || !is_hidden(node, traits)) {
      show(node, frame, traits);
      if (!is_inside_wait || is_kept(frame)) node.above_wait = node.shown;
      if (!traits.may_be_host || is_kept(frame)) node.above_host = node.shown;
    }
    if (traits.plumbing == Plumbing::hidden_with_callees) node.hides_callees = true;
    return node;
  }

  // Updates what is known of a wait, and returns whether the frame is cut from the end of a waiting stack.
  static bool follow_wait(ReadableNode& node, const FrameTraits& traits) {
    if (traits.wait == WaitPart::kernel_entry) node.is_in_kernel = true;
    const bool is_kernel = traits.is_kernel || node.is_in_kernel;
    if (!is_kernel) node.has_user_frame = true;

    const bool starts_work = traits.plumbing == Plumbing::dispatch || traits.plumbing == Plumbing::resumption;
    // A wait may go on into a module that has no symbols, but an idle thread that does so has found work.
    const bool may_go_on_waiting =
        is_kernel || node.hides_callees || (traits.is_unnamed && node.reason != Marker::idle);
    const bool is_plain_code = traits.plumbing == Plumbing::none && traits.wait == WaitPart::none && !may_go_on_waiting;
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

  void remove_way_to_invoker(ReadableNode& node) const {
    if (leaf_traits(node.shown).may_lead_to_invoker && !is_kept(stacks_[node.shown].frame)) remove_leaf(node);
  }

  void remove_host(ReadableNode& node) const {
    node.has_managed_frame = true;
    if (leaf_traits(node.shown).is_runtime) node.shown = node.above_wait = node.above_host;
  }

  // Under the application's own code, a frame with no name may be a whole method that was unloaded, so it stays.
  [[nodiscard]] bool is_hidden(const ReadableNode& node, const FrameTraits& traits) const {
    return node.hides_callees || traits.plumbing != Plumbing::none ||
           (traits.is_unknown && leaf_traits(node.shown).is_dotnet_library);
  }

  void show(ReadableNode& node, FrameId frame, const FrameTraits& traits) {
    // Several frames in a row that say only "somewhere in this module" say no more than one.
    if (traits.is_unnamed && stacks_[node.shown].frame == frame) return;
    if (is_same_closure(leaf_traits(node.shown), traits)) return;
    if (traits.is_managed && ends_in_generated_stub(node.shown, traits)) remove_leaf(node);
    // The stub of an async method cannot be told from the overloads that lead to it, so a few of those go too.
    for (int stubs = 0; traits.name_id != 0 && stubs < most_stubs && ends_in_stub_of(node.shown, traits); ++stubs)
      remove_leaf(node);
    node.shown = stacks_.child(node.shown, frame);
  }

  // The compiler may not have inlined the lambda after all, or debug information may show it as an inlined call.
  static bool is_same_closure(const FrameTraits& caller, const FrameTraits& callee) {
    if (!caller.is_inlined_closure || callee.is_inlined_closure) return false;
    return callee.is_call_operator || callee.name_id == caller.name_id;
  }

  // Native code calls back into the application through a stub with no name, and a library such as ASP.NET calls it
  // through code that it has generated.
  [[nodiscard]] bool ends_in_generated_stub(StackId stack, const FrameTraits& callee) const {
    const FrameTraits stub = leaf_traits(stack);
    if ((!stub.is_unknown && !stub.is_dynamic_method) || is_kept(stacks_[stack].frame)) return false;
    const FrameTraits caller = leaf_traits(stacks_[stack].parent);
    if (callee.is_dotnet_library) return stub.is_dynamic_method && caller.generates_glue;
    return stub.is_unknown ? caller.is_managed : caller.is_dotnet_library && !caller.is_dynamic_method;
  }

  [[nodiscard]] bool ends_in_stub_of(StackId stack, const FrameTraits& callee) const {
    const FrameTraits caller = leaf_traits(stack);
    if (caller.name_id != callee.name_id) return false;
    return caller.is_entry_point || (callee.is_state_machine && !caller.is_state_machine);
  }

  void remove_leaf(ReadableNode& node) const {
    const StackId caller = stacks_[node.shown].parent;
    if (node.above_wait == node.shown) node.above_wait = caller;
    if (node.above_host == node.shown) node.above_host = caller;
    node.shown = caller;
  }

  // A pause for a collection takes nothing from a thread that is waiting anyway.
  StackId end_in_marker(const ReadableNode& node, FrameId frame, Marker marker) {
    if (marker == Marker::gc && node.blocks && infers_waits_) return end_in_wait(node, Marker::waiting);
    return is_wait(marker) ? end_in_wait(node, marker) : stacks_.child(node.shown, frame);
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
  std::vector<FrameId> closures_;
  std::vector<FrameTraits> traits_;
  bool infers_waits_;
  StackTable stacks_;
  std::vector<std::pair<Marker, FrameId>> markers_;
};

}  // namespace

ReadableStacks readable_stacks(StackSource& source, const FrameFlags& kept) {
  if (source.view == View::raw) return ReadableTree(source, kept).build();
  std::vector<StackId> ids(source.stacks.size());
  for (std::size_t id = 0; id < ids.size(); ++id) ids[id] = id_at<StackId>(id);
  return {source.stacks, std::move(ids)};
}

FrameFlags plumbing_frames(const FrameTable& frames) {
  const std::vector<FrameTraits> traits = frame_traits(frames);
  FrameFlags flags(traits.size());
  for (std::size_t id = 0; id < flags.size(); ++id)
    flags[id] = traits[id].plumbing != Plumbing::none && traits[id].plumbing != Plumbing::invoker;
  return flags;
}

}  // namespace t2s
