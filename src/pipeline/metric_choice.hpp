// Which of the metrics of a trace the user means.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// By its name in any letter case, or by a perf event as it was printed. The event's terms and modifiers may be left
// out, as long as what is left fits only one.
std::optional<MetricId> find_metric(const std::vector<Metric>& metrics, std::string_view wanted);

// Throws an error that lists those there are.
MetricId require_metric(const std::vector<Metric>& metrics, std::string_view wanted);

std::string metric_names(const std::vector<Metric>& metrics);

// Whether weights of the two can be added or compared.
inline bool is_same_metric(const Metric& a, const Metric& b) { return a.name == b.name && a.unit == b.unit; }

// These two let the traces of several runtimes be added. The first is for a trace that has what --metric asks for
// under another name, and the second for one that has only wall time, in which idle time is marked.
void offer_usual_name(StackSource& source, std::string_view wanted);
void offer_estimated_cpu_time(StackSource& source, std::string_view wanted, Diagnostics& diagnostics);

}  // namespace t2s
