// Exceptions: how many, of which types, from where, and the time that throwing them took.
#include <algorithm>
#include <cmath>
#include <map>

#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

// An await throws again what its task has thrown, and the runtime logs that like any other throw.
struct ThrowCounts {
  Weight all = 0;
  Weight rethrows = 0;
};

std::map<StackId, ThrowCounts> throws_by_stack(const Evidence& evidence) {
  std::map<StackId, ThrowCounts> counts;
  const std::optional<MetricId> metric = evidence.metric_for(MetricKind::exceptions);
  if (!metric) return counts;
  for (const Track* track : evidence.tracks_of(metric)) {
    for (const Run& run : track->runs) counts[run.stack].all += run.weight;
  }
  for (const Track* track : evidence.tracks_of(evidence.raw.copy_of(*metric, RunTrait::rethrow))) {
    for (const Run& run : track->runs) counts[run.stack].rethrows += run.weight;
  }
  return counts;
}

std::vector<ExceptionSummary> summarize_exceptions(const Evidence& evidence,
                                                   const std::map<StackId, ThrowCounts>& counts) {
  std::map<std::string_view, std::pair<Blame, Weight>> types;
  for (const auto& [stack, count] : counts) {
    const Frame leaf = evidence.source.frames[evidence.source.stacks[stack].frame];
    auto& [sites, rethrows] =
        types.try_emplace(leaf.marker == Marker::type ? leaf.name : "?", evidence, 0).first->second;
    sites.add(stack, count.all - count.rethrows);
    rethrows += count.rethrows;
  }
  std::vector<ExceptionSummary> summaries;
  summaries.reserve(types.size());
  for (const auto& [type, entry] : types) {
    summaries.push_back({std::string(type), static_cast<std::uint64_t>(entry.first.total()),
                         static_cast<std::uint64_t>(entry.second), entry.first.own_names()});
  }
  std::stable_sort(summaries.begin(), summaries.end(),
                   [](const auto& a, const auto& b) { return a.throws > b.throws; });
  return summaries;
}

std::string describe_throws(const Evidence& evidence, const std::vector<ExceptionSummary>& types, const Blame& sites) {
  constexpr double second = 1e9;
  std::uint64_t rethrows = 0;
  for (const ExceptionSummary& type : types) rethrows += type.rethrows;
  const auto throws = static_cast<std::uint64_t>(sites.total());
  const auto rate = static_cast<std::uint64_t>(std::llround(ratio(sites.total(), evidence.span) * second));
  return formatted("{} thrown, {} a second, {} {}: {}.{}",
                   format_count(throws, "exception") + (throws == 1 ? " was" : " were"), format_count(rate),
                   types.front().throws == throws ? "all" : "most often", types.front().type, sites.describe(),
                   rethrows == 0 ? "" : formatted(" Awaits threw them again {}.", format_count(rethrows, "time")));
}

}  // namespace

void report_exceptions(const Evidence& evidence, Report& report) {
  const std::map<StackId, ThrowCounts> counts = throws_by_stack(evidence);
  Blame sites(evidence);
  for (const auto& [stack, count] : counts) sites.add(stack, count.all - count.rethrows);
  if (evidence.source.events.recorded(EventKind::exceptions))
    report.exceptions = summarize_exceptions(evidence, counts);

  const Blame throwing(evidence, evidence.times, Activity::throwing);
  if (!evidence.reaches(threshold::exceptions, throwing.total())) return;
  Finding finding{Finding::Kind::exceptions,
                  formatted("Throwing exceptions took {}", format_duration(throwing.total())),
                  evidence.share_of(throwing.total()), throwing.own_names(), "--no-waits"};
  if (report.exceptions && sites.total() > 0) {
    finding.text += ". " + describe_throws(evidence, *report.exceptions, sites);
    finding.frames = sites.own_names();
    finding.top_options = "--metric exceptions --preset my-functions";
  } else {
    finding.text += formatted(": {}. Their number and types were not recorded.", throwing.describe());
  }
  report.findings.push_back(std::move(finding));
}

}  // namespace t2s
