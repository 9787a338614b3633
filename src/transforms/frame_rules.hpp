// What the readable view knows of the frames of runtimes, as two tables. A pattern is a regular expression for the
// whole of a function's readable name, without .NET's type parameters, so that one rule serves the names that every
// recorder gives the function. Case matters, and the first rule of a table that matches decides.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "trace2speedscope/model/frame.hpp"

namespace t2s {

enum class Plumbing : std::uint8_t {
  none,
  // It is hidden, and its time stays with its caller.
  hidden,
  // It never calls the application, so all that it calls is hidden too.
  hidden_with_callees,
  // It starts a work item, so the thread is not idle.
  dispatch,
  // It completes a task, and may go on to run the code that awaited the task.
  completion,
  // It runs code that was waiting for a task. Whatever is under it on the stack did not call that code.
  resumption,
  // It calls a closure, which the compiler may have inlined into it. So it stays where it is the leaf.
  invoker,
};

struct PlumbingRule {
  Plumbing plumbing;
  std::string_view pattern;
};

enum class WaitPart : std::uint8_t {
  none,
  // It stays on a waiting stack, since it says what the thread waits for.
  caller,
  // It is cut from the end of a waiting stack.
  inner,
  // It is cut likewise, and a stack that ends in it is waiting even if the recorder does not say so.
  blocking,
  // A blocking call of macOS or Go that the raw view knows too. There the pattern is tested against the raw name.
  parking,
  // It is cut likewise, and so is all that it calls. This serves formats that do not mark the kernel's frames.
  kernel_entry,
};

struct WaitRule {
  WaitPart part;
  // Marker::none leaves the reason to the frames further in. Otherwise the outermost reason counts: a lock that sleeps
  // between its attempts is a lock.
  Marker reason;
  std::string_view pattern;
};

std::span<const PlumbingRule> plumbing_rules();
std::span<const WaitRule> wait_rules();

}  // namespace t2s
