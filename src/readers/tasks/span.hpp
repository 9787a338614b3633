// What the tasks of one request did, stretch by stretch. Which of the stretches the request was waiting for is known
// only once it has ended.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::tasks {

// 0 stands for no task, or an unknown one.
using TaskId = std::uint32_t;

struct Span {
  enum class Kind : std::uint8_t {
    await,     // `task` waited for `target`, and was resumed from inside `waker`
    run,       // `task` was on a thread, running or blocked
    borrowed,  // a thread that had logged an event of the request may still have been working for it
    call,      // an outgoing HTTP request
    // These have no length, and say how tasks are related.
    birth,        // `task` was started by `target`
    continued,    // likewise, and the work of `task` counts as its parent's unless something awaits it
    same_method,  // `task`, which stands for a Task.Yield, is a part of `target`
    joined,       // `task` blocked its thread for `target`
  };
  Nanos start = 0;
  Nanos end = 0;
  Kind kind = Kind::run;
  AddressStackId stack = AddressStackId::root;
  TaskId task = 0;  // of a borrowed span, the thread
  TaskId target = 0;
  TaskId waker = 0;
};

struct SpanLog {
  std::vector<Span> spans;
  // For each thread with borrowed spans, the time of its last event of the request.
  std::vector<std::pair<std::uint32_t, Nanos>> last_seen;
};

struct Piece {
  Nanos start = 0;
  Nanos end = 0;
  AddressStackId stack = AddressStackId::root;
};

}  // namespace t2s::tasks
