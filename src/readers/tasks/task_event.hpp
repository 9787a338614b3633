// What the events of .NET's task library and of start/stop activities say, apart from how a trace stores them.
//
// The runtime gives one series of ids to tasks, to the calls of async methods and to Task.Yield. All are "tasks" here.
#pragma once

#include <cstdint>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::tasks {

// A hash of an activity's GUID, or 0 for none. The runtime stamps each event with the activity of the code that logs
// it.
using ActivityId = std::uint64_t;

struct TaskEvent {
  enum class Kind : std::uint8_t {
    none,
    task_scheduled,
    task_started,
    task_completed,
    await_began,  // the async method `awaiter` awaits `task`
    block_began,  // the thread itself waits for `task`
    wait_ended,   // either kind; after an await, the awaiter now runs on this thread
    yielded,
    yield_resumed,
    continuation_returned,  // the end of what wait_ended or yield_resumed began
    // Only the causality keywords give these. They show every step of an async method, whatever it awaited.
    method_suspended,  // for the first time
    continuation_created,
    step_began,
    step_ended,
    operation_ended,
    // A timer's `task` is its hash code.
    timer_set,
    repeating_timer_set,
    timer_fired,
    // These have a `name`, and all but the last two a `frame`.
    request_started,   // to this process, as a server
    call_started,      // an HTTP request from this process
    activity_started,  // of any other EventSource
    detail_started,    // of the libraries, such as a DNS lookup; it counts as the activity around it
    activity_stopped,
    events_lost,  // of this thread
  };

  Kind kind = Kind::none;
  std::uint32_t task = 0;
  std::uint32_t awaiter = 0;
  std::uint32_t name = 0;  // the same for a start and its stop
  FrameId frame = FrameId::invalid;
  ActivityId activity = 0;
  ActivityId outer_activity = 0;  // of a start

  // Only these need their stack.
  [[nodiscard]] bool is_origin() const {
    return kind == Kind::task_scheduled || kind == Kind::await_began || kind == Kind::block_began ||
           kind == Kind::yielded || kind == Kind::method_suspended || kind == Kind::continuation_created ||
           kind == Kind::timer_set || kind == Kind::repeating_timer_set ||
           (kind >= Kind::request_started && kind <= Kind::activity_stopped);
  }
};

}  // namespace t2s::tasks
