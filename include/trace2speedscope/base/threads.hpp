// Starting threads. The system may refuse one, as under a container's limit on tasks, and the work then goes on
// without.
#pragma once

#include <functional>
#include <future>

namespace t2s {

// The future is not valid() if no thread could start, and then `work` has not run. A valid one waits for the thread
// when it is destroyed.
std::future<void> try_start_thread(std::function<void()> work);

// Calls `work` on this thread and on as many more as can start, up to `count` in all, and waits for them.
void run_on_threads(unsigned count, const std::function<void()>& work);

// Returns whether `is_ready` came to hold within a fraction of a millisecond. Call it before blocking on another
// thread: most such waits are shorter than it takes to wake a sleeping core, above all in a virtual machine.
bool poll_briefly(const std::function<bool()>& is_ready);

}  // namespace t2s
