#include "event_weights.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// Its periods are nanoseconds, and its times are made up.
constexpr std::string_view off_cpu_event = "offcpu-time";

std::optional<std::int64_t> number_after(std::string_view text, std::string_view key) {
  const std::size_t start = text.find(key);
  if (start == npos) return std::nullopt;
  text.remove_prefix(start + key.size());
  const auto number = parse_integer<std::uint32_t>(text.substr(0, text.find_first_of(",/")));
  return number && *number > 0 ? std::optional<std::int64_t>(*number) : std::nullopt;
}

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
  const std::string_view base = event_base_name(printed);
  event.is_clock = base == "cpu-clock" || base == "task-clock";
  event.interval = number_after(printed, "period=");
  if (const auto hertz = number_after(printed, "freq=")) event.interval = interval_at(*hertz);
  return event;
}

void EventWeights::read_comment(std::string_view line) {
  if (!remove_prefix(line, "# event : name = ")) return;
  const std::string_view name = line.substr(0, line.find(", "));
  if (name.empty() || name.starts_with("dummy")) return;
  const std::string fields = std::string(line.substr(name.size())) + ",";
  Event& event = event_named(name);
  ++described_events_;
  // Old versions keep the name "cycles" after falling back on the clock.
  if (contains(fields, ", type = 1,") && contains(fields, ", config = 0x0,")) event.is_clock = true;
  if (const auto number = number_after(fields, "sample_freq } = ")) {
    event.interval = contains(fields, ", freq = 1,") ? interval_at(*number) : *number;
  }
}

void EventWeights::choose_metric(Event& event, bool has_period) {
  const std::string_view base = event_base_name(event.printed);
  const bool is_tracepoint = contains(base, ":");
  const bool is_time = event.is_clock ? has_period || event.interval : has_period && base == off_cpu_event;
  const std::string_view nameless = has_period ? "events" : "samples";
  Metric metric{event.printed.empty() ? std::string(nameless) : event.printed,
                is_time ? Unit::nanoseconds : Unit::count};
  const bool is_cpu_time = is_time && event.is_clock && !cpu_metric_;
  if (is_cpu_time) metric.event = std::exchange(metric.name, cpu_time().name);
  // An event must not take the name of a metric that we make.
  if (!is_cpu_time && (metric.name == cpu_time().name || metric.name == wall_time().name)) metric.name += ":event";
  event.metric = context_.source.metric_id(metric);
  if (is_cpu_time) cpu_metric_ = event.metric;

  const bool is_cycles = base == "cycles" || base == "cpu-cycles";
  const MetricRank other_rank = is_tracepoint ? tracepoint_rank : (is_cycles ? cycles_rank : counter_rank);
  context_.tracks.rank_metric(*event.metric, event.is_clock ? clock_rank : other_rank);
  if (!has_period && !is_time && !is_tracepoint && !event.printed.empty()) {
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
}

}  // namespace t2s::perf
