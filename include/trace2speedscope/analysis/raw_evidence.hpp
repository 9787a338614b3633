// What the report needs to know of the frames that the readable view hides, such as whether a wait is one for a task.
// The runs in question are copied to metrics of their own while the stacks are still raw. Filters and the view then
// treat the copies as they treat the originals.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

enum class RunTrait : std::uint8_t {
  throwing,          // inside the machinery that throws an exception or finds its handler
  spinning,          // inside a well-known spin wait
  waits_for_task,    // as in Task.Wait and Task.Result
  rests,             // waits for another thread to end, or for the user to type
  collecting,        // inside the garbage collector of Go, Java or V8
  rethrow,           // of the metric `exceptions`: thrown again by an await
  large_allocation,  // of the metric `alloc`
};

struct RawEvidence {
  std::map<std::pair<MetricId, RunTrait>, MetricId> copies;
  std::vector<bool> pool_threads;  // by thread: whether it works for .NET's pool
  // Of the first metric: all the weight in native user code, and the part of it that has no caller.
  Weight native_weight = 0;
  Weight weight_without_callers = 0;

  [[nodiscard]] std::optional<MetricId> copy_of(MetricId metric, RunTrait trait) const;
};

RawEvidence gather_raw_evidence(StackSource& source);

}  // namespace t2s
