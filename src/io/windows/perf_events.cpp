#include "trace2speedscope/io/perf_events.hpp"

#include "trace2speedscope/base/error.hpp"

namespace t2s {

std::unique_ptr<PerfEvents> system_perf_events() {
  throw Error("--recorder perf needs Linux. On Windows, record with `wpr -start CPU` and convert the .etl file");
}

}  // namespace t2s
