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

struct RequestTimes {
  std::vector<Nanos> finished;
  std::vector<Nanos> unfinished;
};

// A request that was cut short counts as far as it was seen, as it does in latency. It would bias the median.
RequestSummary summarize_requests(std::string_view name, RequestTimes times) {
  RequestSummary row{.name = std::string(name),
                     .count = times.finished.size() + times.unfinished.size(),
                     .unfinished = times.unfinished.size()};
  for (const std::vector<Nanos>* list : {&times.finished, &times.unfinished}) {
    for (const Nanos time : *list) {
      row.total = add_weights(row.total, time);
      row.longest = std::max(row.longest, time);
    }
  }
  std::vector<Nanos>& sorted = times.finished.empty() ? times.unfinished : times.finished;
  std::sort(sorted.begin(), sorted.end());
  const Nanos lower = sorted[(sorted.size() - 1) / 2];
  row.median = lower + (sorted[sorted.size() / 2] - lower) / 2;
  return row;
}

}  // namespace

void report_requests(const Evidence& evidence, Report& report) {
  const Events& events = evidence.source.events;
  if (!events.recorded(EventKind::requests)) return;
  std::map<std::string_view, RequestTimes> by_name;
  for (const Request& request : events.requests) {
    if (request.nested) continue;
    RequestTimes& times = by_name[events.texts[request.name]];
    (request.finished ? times.finished : times.unfinished).push_back(request.duration);
  }
  const std::map<std::string_view, RequestSummary::Parts> parts = parts_by_request(evidence);
  std::vector<RequestSummary>& rows = report.requests.emplace();
  for (auto& [name, times] : by_name) {
    RequestSummary row = summarize_requests(name, std::move(times));
    if (const auto found = parts.find(name); found != parts.end() && events.recorded(EventKind::tasks))
      row.parts = found->second;
    rows.push_back(std::move(row));
  }
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.total > b.total; });
}

}  // namespace t2s
