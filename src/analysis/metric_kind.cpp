#include "trace2speedscope/analysis/metric_kind.hpp"

namespace t2s {

MetricKind kind_of(const Metric& metric) {
  switch (metric.unit) {
    case Unit::bytes:
      if (metric.name == "alloc") return MetricKind::allocated;
      if (metric.name == "heap" || metric.name.starts_with("inuse")) return MetricKind::in_use;
      break;
    case Unit::nanoseconds:
      if (metric.name == "delay" || metric.event == "delay") return MetricKind::go_delay;
      if (metric.name == "contention") return MetricKind::contention;
      break;
    case Unit::count:
      if (metric.name == "exceptions") return MetricKind::exceptions;
      if (metric.name == "goroutine") return MetricKind::goroutines;
      if (metric.name == "native-samples") return MetricKind::native_samples;
      break;
  }
  return MetricKind::other;
}

}  // namespace t2s
