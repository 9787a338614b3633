#include "trace2speedscope/base/threads.hpp"

#include <chrono>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace t2s {

std::future<void> try_start_thread(std::function<void()> work) {
  try {
    return std::async(std::launch::async, std::move(work));
  } catch (const std::system_error&) {
    return {};
  }
}

void run_on_threads(unsigned count, const std::function<void()>& work) {
  std::vector<std::future<void>> others;
  others.reserve(count);
  while (others.size() + 1 < count) {
    std::future<void> thread = try_start_thread(work);
    if (!thread.valid()) break;
    others.push_back(std::move(thread));
  }
  work();
  for (std::future<void>& thread : others) thread.get();
}

bool poll_briefly(const std::function<bool()>& is_ready) {
  if (is_ready()) return true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
    if (is_ready()) return true;
  }
  return false;
}

}  // namespace t2s
