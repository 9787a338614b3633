// What a sample weighs. Each event is a metric of its own. A clock's period is nanoseconds, and any other is a count;
// the gap to the next sample is never a weight, since a thread that waits takes no samples.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "header.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::perf {

// The first of these that a recording has is its default metric.
enum MetricRank : std::uint8_t {
  clock_rank,
  cycles_rank,
  counter_rank,
  traced_wall_rank,  // wall time from sched:sched_switch
  tracepoint_rank,
  other_wall_rank,
  one_pmu_rank,  // an event on one kind of core, where others have it too
};

// How an event was set up. Only some text says so.
struct EventDescription {
  std::string_view name{};
  // Old versions of perf keep the name "cycles" after falling back on the clock.
  bool is_clock = false;
  std::optional<std::int64_t> rate{};  // samples in a second if `is_frequency`, and else the period
  bool is_frequency = false;
};

class EventWeights {
 public:
  explicit EventWeights(ReadContext& context) : context_(context) {}

  void describe(const EventDescription& description);
  // `sample` lacks its metric and weight.
  void add(const Header& header, Sample sample);
  void finish();

  [[nodiscard]] std::optional<MetricId> cpu_metric() const { return cpu_metric_; }
  // Whether the preamble says that only some context switches have a sample of the tracepoint.
  [[nodiscard]] bool skips_switches() const { return skips_switches_; }

 private:
  struct Event {
    std::string printed;
    bool is_clock = false;
    std::optional<Nanos> interval;  // of a clock whose samples have no period
    std::optional<MetricId> metric;
    MetricRank rank = counter_rank;
    std::vector<Sample> held;  // until the interval can be estimated
  };
  Event& event_named(std::string_view printed);
  void choose_metric(Event& event, bool has_period);
  void release_held(Event& event);
  void sum_over_pmus();
  void add_sum(const std::vector<const Event*>& parts, Metric sum);

  ReadContext& context_;
  TextTable names_;
  std::vector<Event> events_;
  std::size_t described_events_ = 0;
  std::optional<MetricId> cpu_metric_;
  bool skips_switches_ = false;
};

}  // namespace t2s::perf
