// How a stack that a thread really had goes on from the stack that started its work. A reader knows stacks only as
// addresses, so it proposes a link, and LogicalStacks checks it once the frames have names.
#pragma once

#include <cstdint>
#include <string_view>

namespace t2s {

// The latency of a request at a time for which the trace has no events.
constexpr std::string_view untraced_frame_name = "[untraced]";

enum class LinkKind : std::uint8_t {
  none,          // the origin is not known
  async_method,  // the origin is the first await of a method, which has now been resumed
  task,          // the origin scheduled the delegate that runs now
  timer,         // the origin set the timer whose callback may be running
  same_call,     // the origin is an earlier stack of this thread, which may since have left it
  request,       // likewise, and the origin is the server's start of a request, whose callers are of no interest
};

// What becomes of a stack that fails the check.
enum class Unlinked : std::uint8_t {
  stays,            // it is left where it was
  in_activity,      // it still goes under its request, which is known from elsewhere
  counts_as_await,  // it is other work, so the request was awaiting something
  untraced,         // it is other work, and the trace does not say what the request was doing
};

}  // namespace t2s
