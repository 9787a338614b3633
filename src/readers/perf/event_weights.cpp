#include "event_weights.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "event_name.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

Nanos interval_at(std::int64_t hertz) { return 1'000'000'000 / hertz; }

std::optional<Nanos> median_gap(const std::vector<Sample>& samples) {
  std::map<ThreadId, Nanos> last_times;
  std::vector<Nanos> gaps;
  for (const Sample& sample : samples) {
    const Nanos time = sample.time.value_or(0);
    const Nanos last = std::exchange(last_times.try_emplace(sample.thread, time).first->second, time);
    if (time > last) gaps.push_back(time - last);
  }
  if (gaps.empty()) return std::nullopt;
  std::sort(gaps.begin(), gaps.end());
  return gaps[(gaps.size() - 1) / 2];
}

// An event must not take the name of a metric that this reader makes.
std::string metric_name_for(std::string event) {
  if (event == cpu_time().name || event == wall_time().name) event += ":event";
  return event;
}

// The modifiers that say what is counted. The others, such as the precision, may differ between kinds of core.
std::string privilege_levels(std::string_view modifiers) {
  std::string levels;
  for (const char level : std::string_view("ukh")) {
    if (modifiers.find(level) != npos) levels += level;
  }
  return levels;
}

}  // namespace

EventWeights::Event& EventWeights::event_named(std::string_view printed) {
  // With -F -event, a preamble that describes just one event still says which it is.
  if (printed.empty() && described_events_ == 1) return events_.front();
  const std::uint32_t id = names_.intern(printed);
  if (id < events_.size()) return events_[id];
  if (id >= limits::event_kinds)
    throw Error(formatted("there are more kinds of event than the limit of {}", limits::event_kinds));
  Event& event = events_.emplace_back();
  event.printed = printed;
  const std::string_view base = parse_event_name(printed).base;
  event.is_clock = base == "cpu-clock" || base == "task-clock";
  event.interval = number_after(printed, "period=");
  if (const auto hertz = number_after(printed, "freq=")) event.interval = interval_at(*hertz);
  return event;
}

void EventWeights::describe(const EventDescription& description) {
  if (description.name.empty() || description.name.starts_with("dummy")) return;
  Event& event = event_named(description.name);
  ++described_events_;
  event.is_clock = event.is_clock || description.is_clock;
  if (!description.rate) return;
  event.interval = description.is_frequency ? interval_at(*description.rate) : *description.rate;
  if (is_switch_tracepoint(description.name) && event.interval != 1) skips_switches_ = true;
}

void EventWeights::choose_metric(Event& event, bool has_period) {
  const bool is_time = event.is_clock ? has_period || event.interval : has_period && is_off_cpu_event(event.printed);
  const bool is_cpu_time = is_time && event.is_clock && !cpu_metric_;
  Metric metric{metric_name_for(event.printed), is_time ? Unit::nanoseconds : Unit::count};
  if (event.printed.empty()) metric = has_period ? Metric{"events", Unit::count} : sample_count();
  if (is_cpu_time) {
    metric = cpu_time();
    metric.event = event.printed;
  }
  event.metric = context_.source.metric_id(metric);
  if (is_cpu_time) cpu_metric_ = event.metric;

  const std::string_view base = parse_event_name(event.printed).base;
  if (event.is_clock) {
    event.rank = clock_rank;
  } else if (is_tracepoint(event.printed)) {
    event.rank = tracepoint_rank;
  } else if (base == "cycles" || base == "cpu-cycles" || base == "cpu_cycles") {
    event.rank = cycles_rank;
  }
  context_.tracks.rank_metric(*event.metric, event.rank);
  if (!has_period && !is_time && !is_tracepoint(event.printed) && !event.printed.empty()) {
    context_.diagnostics.warn(formatted("{} has no periods, so each of its samples weighs 1", event.printed));
  }
}

void EventWeights::add(const Header& header, Sample sample) {
  constexpr std::size_t enough_to_estimate = 20'000;
  Event& event = event_named(header.event);
  if (!event.metric && event.is_clock && !header.period && !event.interval && sample.time) {
    event.held.push_back(sample);
    if (event.held.size() == enough_to_estimate) release_held(event);
    return;
  }
  release_held(event);
  if (!event.metric) choose_metric(event, header.period.has_value());
  sample.metric = event.metric.value_or(MetricId{});
  const bool is_time = context_.source.metrics[index_of(sample.metric)].unit == Unit::nanoseconds;
  if (is_time && !event.interval) event.interval = header.period;
  if (is_time && !event.is_clock) sample.time.reset();
  sample.weight = header.period.value_or(is_time ? event.interval.value_or(0) : 1);
  context_.tracks.add(sample);
}

void EventWeights::release_held(Event& event) {
  if (event.held.empty()) return;
  event.interval = median_gap(event.held);
  if (event.interval) {
    context_.diagnostics.warn(formatted("{} has no periods, so its times are estimated: {} a sample, the median gap",
                                        event.printed, format_duration(*event.interval)));
  }
  choose_metric(event, false);
  for (Sample& sample : std::exchange(event.held, {})) {
    sample.metric = event.metric.value_or(MetricId{});
    sample.weight = event.interval.value_or(1);
    context_.tracks.add(sample);
  }
}

void EventWeights::finish() {
  for (Event& event : events_) release_held(event);
  sum_over_pmus();
}

// On a processor with several kinds of core, perf opens an event once for each kind, and a thread's samples carry the
// name for the core that it ran on. Only their sum describes the program.
void EventWeights::sum_over_pmus() {
  using ByLevels = std::map<std::string, std::vector<const Event*>>;
  std::map<std::string_view, ByLevels> by_base;
  for (const Event& event : events_) {
    const EventName name = parse_event_name(event.printed);
    if (event.metric && !name.pmu.empty()) by_base[name.base][privilege_levels(name.modifiers)].push_back(&event);
  }
  for (const auto& [base, by_levels] : by_base) {
    for (const auto& [levels, parts] : by_levels) {
      // The sum of cpu_core/cycles/u and cpu_atom/cycles/u is called `cycles`, unless that name would be ambiguous.
      const bool needs_levels = by_levels.size() > 1 && !levels.empty();
      Metric sum{metric_name_for(needs_levels ? formatted("{}:{}", base, levels) : std::string(base))};
      const std::string_view modifiers = parse_event_name(parts.front()->printed).modifiers;
      if (!modifiers.empty()) sum.event = formatted("{}:{}", base, modifiers);
      add_sum(parts, std::move(sum));
    }
  }
}

void EventWeights::add_sum(const std::vector<const Event*>& parts, Metric sum) {
  std::set<std::string_view> pmus;
  for (const Event* part : parts) pmus.insert(parse_event_name(part->printed).pmu);
  // An event that was opened twice on one PMU counts the same work twice.
  if (parts.size() < 2 || pmus.size() != parts.size()) return;
  const auto has_its_name = [&](const Event& event) { return event.metric && event.printed == sum.name; };
  if (std::any_of(events_.begin(), events_.end(), has_its_name)) sum.name += ":all-cores";
  if (sum.event == sum.name) sum.event.clear();
  sum.unit = context_.source.metrics[index_of(parts.front()->metric.value_or(MetricId{}))].unit;
  const MetricId total = context_.source.metric_id(sum);
  context_.tracks.rank_metric(total, parts.front()->rank);
  for (const Event* part : parts) {
    const MetricId metric = part->metric.value_or(MetricId{});
    context_.tracks.copy_runs(metric, total);
    context_.tracks.rank_metric(metric, one_pmu_rank);
  }
}

}  // namespace t2s::perf
