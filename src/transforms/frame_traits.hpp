// What the readable view needs to know of each frame, worked out once for each function, so that a pass over the stack
// tree reads no names.
#pragma once

#include <cstdint>
#include <vector>

#include "frame_rules.hpp"
#include "trace2speedscope/model/frame_table.hpp"

namespace t2s {

struct FrameTraits {
  // Frames of one readable name have one number here, if a state machine or an entry point has that name. Else it is 0.
  std::uint32_t async_method = 0;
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
  bool is_unnamed : 1 = false;
  // Whether it has neither a name nor a module, like the stubs that a runtime generates.
  bool is_unknown : 1 = false;
  bool is_kernel : 1 = false;
  bool is_managed : 1 = false;
  bool is_dotnet_library : 1 = false;
  // Whether it is plumbing if it calls an invoker, though its own name does not say so.
  bool may_lead_to_invoker : 1 = false;

  bool operator==(const FrameTraits&) const = default;
};

// By frame id.
std::vector<FrameTraits> frame_traits(const FrameTable& frames);

}  // namespace t2s
