// The table of requests: their times by the trace's events, and what those consist of by the metric `latency`.
#include <algorithm>
#include <map>

#include "findings.hpp"
#include "trace2speedscope/base/checked.hpp"

namespace t2s {
namespace {

std::map<std::string_view, RequestSummary::Parts> parts_by_request(const Evidence& evidence) {
  std::map<FrameId, RequestSummary::Parts> by_frame;
  for (const Track* track : evidence.tracks_of(evidence.metric_for(MetricRole::latency))) {
    for (const Run& run : track->runs) {
      const FrameId request = evidence.own.request_of(run.stack);
      if (request == FrameId::invalid) continue;
      RequestSummary::Parts& parts = by_frame[request];
      const Marker marker = evidence.own.leaf_marker(run.stack);
      if (marker == Marker::awaiting) {
        parts.awaiting += run.weight;
      } else if (is_wait(marker)) {
        parts.blocked += run.weight;
      } else {
        parts.running += run.weight;
      }
    }
  }
  std::map<std::string_view, RequestSummary::Parts> by_name;
  for (const auto& [frame, parts] : by_frame) by_name[evidence.source.frames[frame].name] = parts;
  return by_name;
}

// Latency also has the requests that the recording cut short, which the table leaves out.
RequestSummary::Parts scaled_to(Nanos total, const RequestSummary::Parts& parts) {
  const Nanos all = parts.running + parts.blocked + parts.awaiting;
  if (all == total) return parts;
  const auto scaled = [&](Nanos part) { return static_cast<Nanos>(ratio(part, all) * static_cast<double>(total)); };
  return {scaled(parts.running), scaled(parts.blocked), scaled(parts.awaiting)};
}

}  // namespace

void report_requests(const Evidence& evidence, Report& report) {
  const Events& events = evidence.source.events;
  if (!events.recorded(EventKind::requests)) return;
  std::map<std::string_view, std::vector<Nanos>> durations;
  for (const Request& request : events.requests) {
    if (request.finished && !request.nested) durations[events.texts[request.name]].push_back(request.duration);
  }
  const std::map<std::string_view, RequestSummary::Parts> parts = parts_by_request(evidence);
  std::vector<RequestSummary>& rows = report.requests.emplace();
  for (auto& [name, times] : durations) {
    std::sort(times.begin(), times.end());
    const Nanos lower = times[(times.size() - 1) / 2];
    RequestSummary row{std::string(name), times.size(), 0, lower + (times[times.size() / 2] - lower) / 2, times.back()};
    for (const Nanos time : times) row.total = add_weights(row.total, time);
    if (const auto found = parts.find(name); found != parts.end() && events.recorded(EventKind::tasks))
      row.parts = scaled_to(row.total, found->second);
    rows.push_back(std::move(row));
  }
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.total > b.total; });
}

}  // namespace t2s
