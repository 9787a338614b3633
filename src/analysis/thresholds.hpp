// What it takes to be a finding or a remark. docs/numbers.md has the same table.
#pragma once

#include <cstddef>
#include <cstdint>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::threshold {

constexpr Nanos millisecond = 1'000'000;

// A finding needs both: this share of the application's time, and this much time.
struct Least {
  double share;
  Nanos time;
};

constexpr Least gc{0.10, 100 * millisecond};
constexpr Least lock{0.10, 100 * millisecond};
constexpr Least exceptions{0.10, 100 * millisecond};
constexpr Least spinning{0.10, 100 * millisecond};
constexpr Least preempted{0.10, 100 * millisecond};
constexpr Least starvation{0.10, 500 * millisecond};
// Every program waits a little, and every .NET program compiles as it starts.
constexpr Least blocked{0.30, 100 * millisecond};
constexpr Least awaiting{0.20, 100 * millisecond};
constexpr Least jit{0.20, 500 * millisecond};
// The sampler also finds threads in the slow path of a lock that nobody holds, and in one while a collection runs.
constexpr Least sampled_lock{0.20, 250 * millisecond};

// Beside other findings, hot code of less than this share is noise.
constexpr double hot_code = 0.01;
// A program that spends this share running or waiting for a CPU does nothing but compute.
constexpr double only_computes = 0.80;

// Threads that the pool must have added, and that must have been blocked at once.
constexpr std::size_t pool_growth = 3;

// A function is named in a finding if it has this share of what the finding is about.
constexpr double culprit = 0.10;
constexpr std::size_t most_culprits = 3;

// A thread works if it runs for this share of the time that the busiest thread does. Otherwise its waits are its rest.
constexpr double working_thread = 0.20;
// Time in native code counts as running if its thread used the CPU for the first share of its time outside known
// waits, and as blocked below the second.
constexpr double surely_running = 0.50;
constexpr double surely_blocked = 0.02;

// Remarks on the recording.
constexpr std::uint64_t few_samples = 100;
constexpr Nanos sparse_samples = 20 * millisecond;
constexpr double flawed_samples = 0.10;
constexpr double idle_program = 0.10;
constexpr double without_callers = 0.50;

}  // namespace t2s::threshold
