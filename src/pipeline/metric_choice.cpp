#include "metric_choice.hpp"

#include "summary.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

std::optional<MetricId> find_metric(const std::vector<Metric>& metrics, std::string_view wanted) {
  std::vector<MetricId> near;
  for (std::size_t id = 0; id < metrics.size(); ++id) {
    if (equal_any_case(metrics[id].name, wanted) || metrics[id].event == wanted) return id_at<MetricId>(id);
    std::string_view rest = metrics[id].event.empty() ? metrics[id].name : metrics[id].event;
    if (remove_prefix(rest, wanted) && (rest.starts_with('/') || rest.starts_with(':')))
      near.push_back(id_at<MetricId>(id));
  }
  // Each writer of pprof has its own word for these two.
  for (const Metric& usual : {cpu_time(), wall_time()}) {
    if (!near.empty() || !equal_any_case(usual.name, wanted)) continue;
    for (std::size_t id = 0; id < metrics.size(); ++id) {
      if (metrics[id].role == usual.role) near.push_back(id_at<MetricId>(id));
    }
  }
  return near.size() == 1 ? std::optional(near.front()) : std::nullopt;
}

std::string metric_names(const std::vector<Metric>& metrics) {
  std::vector<std::string> names;
  names.reserve(metrics.size());
  for (const Metric& metric : metrics) names.push_back(metric.name);
  return list_some(names, 12);
}

MetricId require_metric(const std::vector<Metric>& metrics, std::string_view wanted) {
  if (const auto found = find_metric(metrics, wanted)) return *found;
  if (equal_any_case(wanted, latency_time().name)) {
    throw Error(formatted("has no metric '{}', only {}; that needs .NET's task or request events: {}", wanted,
                          metric_names(metrics), how_to_record_tasks),
                Error::Kind::absent_metric);
  }
  const bool has_near_one = equal_any_case(wanted, cpu_time().name) && metrics.front().role == MetricRole::wall;
  throw Error(formatted("has no metric '{}', only {}{}", wanted, metric_names(metrics),
                        has_near_one ? "; wall with --no-waits comes nearest" : ""),
              Error::Kind::absent_metric);
}

}  // namespace t2s
