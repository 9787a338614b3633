// What a metric measures, where it is neither CPU time nor wall time and a report has something to say of it.
#pragma once

#include <cstdint>

#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

enum class MetricKind : std::uint8_t {
  allocated,       // bytes, whether or not they are still in use
  in_use,          // bytes
  contention,      // the time of waits for locks
  exceptions,      // one for each throw
  go_delay,        // the time in a block or mutex profile
  goroutines,      // one for each that exists
  native_samples,  // the JDK's samples of threads in native methods
  other,
};

// pprof and stored profiles carry only a metric's name and unit. Both must fit, since a producer may use any name.
MetricKind kind_of(const Metric& metric);

}  // namespace t2s
