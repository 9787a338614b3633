#include "metric_choice.hpp"

#include <utility>

#include "summary.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// Each writer of pprof has its own words for these.
std::string_view usual_name_of(const Metric& metric) {
  if (metric.role == MetricRole::cpu) return "cpu";
  if (metric.role == MetricRole::wall) return "wall";
  const bool is_allocated = metric.name == "alloc_space" || metric.name == "alloc_size" || metric.name == "alloc-size";
  if (is_allocated && metric.unit == Unit::bytes) return "alloc";
  return metric.name == "delay" && metric.unit == Unit::nanoseconds ? "contention" : "";
}

}  // namespace

std::optional<MetricId> find_metric(const std::vector<Metric>& metrics, std::string_view wanted) {
  std::vector<MetricId> near;
  for (std::size_t id = 0; id < metrics.size(); ++id) {
    if (equal_any_case(metrics[id].name, wanted) || metrics[id].event == wanted) return id_at<MetricId>(id);
    std::string_view rest = metrics[id].event.empty() ? metrics[id].name : metrics[id].event;
    if (remove_prefix(rest, wanted) && (rest.starts_with('/') || rest.starts_with(':')))
      near.push_back(id_at<MetricId>(id));
  }
  // A pprof file, and a profile that was made from one, may have it under another name.
  for (std::size_t id = 0; near.empty() && id < metrics.size(); ++id) {
    if (!wanted.empty() && equal_any_case(usual_name_of(metrics[id]), wanted)) return id_at<MetricId>(id);
  }
  return near.size() == 1 ? std::optional(near.front()) : std::nullopt;
}

void offer_usual_name(StackSource& source, std::string_view wanted) {
  const std::optional<MetricId> found = find_metric(source.metrics, wanted);
  if (wanted.empty() || !found) return;
  Metric& metric = source.metrics[index_of(*found)];
  const std::string_view usual = usual_name_of(metric);
  if (equal_any_case(usual, wanted) && !equal_any_case(metric.name, wanted))
    metric.event = std::exchange(metric.name, usual);
}

void offer_estimated_cpu_time(StackSource& source, std::string_view wanted, Diagnostics& diagnostics) {
  if (!equal_any_case(wanted, cpu_time().name) || source.metrics.empty() ||
      source.metrics.front().role != MetricRole::wall)
    return;
  source.metrics.front() = cpu_time();
  replace_sampled_stacks(source, [&](StackId stack) {
    return is_wait(source.frames.marker_of(source.stacks[stack].frame)) ? StackId::dropped : stack;
  });
  diagnostics.warn("V8 samples by the clock, so its cpu is the time that was not idle, with any blocking calls");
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
