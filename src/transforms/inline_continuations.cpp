#include "trace2speedscope/transforms/inline_continuations.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "frame_traits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// Every frame that resumes a method, or that can be resumed, has one of these words in its name.
bool may_have_continuations(const FrameTable& frames) {
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const std::string_view name = frames[id_at<FrameId>(id)].name;
    if (contains(name, "MoveNext") || contains(name, "Continuation")) return true;
  }
  return false;
}

bool may_run_continuation(const FrameTraits& traits) {
  return traits.plumbing == Plumbing::resumption || traits.plumbing == Plumbing::completion;
}

struct ContinuationNode {
  // The frames before the first that anybody wrote: the thread's markers, its start and the pool's dispatch.
  StackId base = StackId::root;
  bool is_base = true;
  // Whether the stack has frames that a continuation must lose.
  bool has_callers = false;
  // Whether a task was completed, with only plumbing since.
  bool completes = false;
  bool is_resumed = false;
  // Whether code of the application has run since. The libraries resume their own loops all the time.
  bool resumes_application = false;
};

}  // namespace

std::vector<bool> cut_inline_continuations(StackSource& source) {
  if (source.view == View::readable || !may_have_continuations(source.frames)) return {};
  const std::vector<FrameTraits> traits = frame_traits(source.frames);
  if (std::none_of(traits.begin(), traits.end(), may_run_continuation)) return {};
  std::vector<ContinuationNode> nodes(source.stacks.size());
  std::vector<StackId> resumed_stacks;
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
    node.is_resumed = node.is_resumed || resumes;
    node.resumes_application = !resumes && node.resumes_application;
    if (node.is_resumed && is_caller && called.is_managed && !called.is_dotnet_library) node.resumes_application = true;
    if (node.resumes_application) resumed_stacks.push_back(stack);
    node.is_base = node.is_base && !is_caller;
    if (node.is_base) node.base = stack;
    nodes[index_of(old)] = node;
    return stack;
  });
  std::vector<bool> is_resumed(source.stacks.size());
  for (const StackId stack : resumed_stacks) is_resumed[index_of(stack)] = true;
  return is_resumed;
}

}  // namespace t2s
