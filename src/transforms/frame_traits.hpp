// What the readable view needs to know of each frame, worked out once for each function, so that a pass over the stack
// tree reads no names.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frame_rules.hpp"
#include "trace2speedscope/model/frame_table.hpp"

namespace t2s {

struct FrameTraits {
  // Frames of one readable name have one number here if two of them may stand for one call. Otherwise it is 0.
  std::uint32_t name_id = 0;
  Plumbing plumbing = Plumbing::none;
  WaitPart wait = WaitPart::none;
  Marker reason = Marker::none;
  Marker marker = Marker::none;
  // Whether a stack that ends here is waiting, even if the recorder does not say so.
  bool blocks : 1 = false;
  // Whether it runs the body of an async method or an iterator.
  bool is_state_machine : 1 = false;
  // Whether it is the `<Main>` that the compiler writes to start an async Main and wait for it.
  bool is_entry_point : 1 = false;
  // Whether add_closure_frames() made it.
  bool is_inlined_closure : 1 = false;
  // Debug information gives an inlined function no scope, so any closure or functor may be named just `operator()`.
  bool is_call_operator : 1 = false;
  bool is_unnamed : 1 = false;
  // Whether it has neither a name nor a module, like the stubs that a runtime generates.
  bool is_unknown : 1 = false;
  // Whether .NET code generated it while the program ran.
  bool is_dynamic_method : 1 = false;
  // Whether all the generated code that it calls only binds arguments and results, as ASP.NET's does for a handler.
  bool generates_glue : 1 = false;
  bool is_kernel : 1 = false;
  bool is_runtime : 1 = false;
  // Whether it is native code of a runtime or of the system, such as starts .NET's processes and threads.
  bool may_be_host : 1 = false;
  bool is_managed : 1 = false;
  bool is_dotnet_library : 1 = false;
  // Whether it is plumbing if it calls an invoker, though its own name does not say so.
  bool may_lead_to_invoker : 1 = false;
};

// By frame id. `closures` is the result of add_closure_frames(), if that was called.
std::vector<FrameTraits> frame_traits(const FrameTable& frames, std::span<const FrameId> closures = {});

// For one frame, with no `name_id`.
FrameTraits traits_of_frame(const Frame& frame);

}  // namespace t2s
