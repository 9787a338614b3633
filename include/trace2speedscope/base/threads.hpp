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

}  // namespace t2s
