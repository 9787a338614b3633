// What a source holds: its metrics, and its processes and threads, busiest first.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace2speedscope/model/metric_view.hpp"

namespace t2s {

struct Amount {
  std::uint64_t samples = 0;
  Weight weight = 0;

  Amount& operator+=(const Amount& other);
};

struct MetricAmount {
  Metric metric;
  Amount amount;
};

struct ThreadAmount {
  Thread thread;
  Amount amount;
};

struct ProcessAmount {
  Process process;
  Amount amount;
  std::vector<ThreadAmount> threads;
};

// In the order of the source's metrics.
std::vector<MetricAmount> metric_amounts(const StackSource& source);
std::vector<ProcessAmount> process_amounts(const MetricView& profile);

// The self weight in frames that have no name and in samples that have no stack, and the modules where most of it is.
struct Unnamed {
  Weight weight = 0;
  std::vector<std::string> modules;
  std::map<std::string, std::string> build_ids;  // by module, where the trace has one
};
Unnamed unnamed_weight(const MetricView& profile);

}  // namespace t2s
