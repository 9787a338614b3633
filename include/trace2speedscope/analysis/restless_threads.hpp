// Finds the threads that hardly ever wait: they run for most of the time from their first sample to their last.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/model/metric_view.hpp"

namespace t2s {

struct RestlessThread {
  std::string label;
  Weight running = 0;
  Nanos span = 0;
  std::string hottest_function;
};

// The profile holds no known waits. Unless `samples_prove_running`, a thread may still have slept in native code, so it
// also takes the thread's CPU time, or the sampler's word that the thread was in managed code.
std::vector<RestlessThread> restless_threads(const MetricView& profile, bool samples_prove_running);

}  // namespace t2s
