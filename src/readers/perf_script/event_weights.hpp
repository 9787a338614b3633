// What a sample weighs. Each event is a metric of its own. A clock's period is nanoseconds, and any other is a count;
// the gap to the next sample is never a weight, since a thread that waits takes no samples.
#pragma once

#include <string>
#include <vector>

#include "lines.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::perf {

// The order in which metrics are the default.
enum MetricRank : std::uint8_t { clock_rank, cycles_rank, counter_rank, wall_rank, tracepoint_rank };

class EventWeights {
 public:
  explicit EventWeights(ReadContext& context) : context_(context) {}

  // A line of the preamble, which may give an event's frequency.
  void read_comment(std::string_view line);
  // `sample` lacks its metric and weight.
  void add(const Header& header, Sample sample);
  void finish();

  [[nodiscard]] std::optional<MetricId> cpu_metric() const { return cpu_metric_; }

 private:
  struct Event {
    std::string printed;
    bool is_clock = false;
    std::optional<Nanos> interval;  // of a clock whose samples have no period
    std::optional<MetricId> metric;
    std::vector<Sample> held;  // until the interval can be estimated
  };
  Event& event_named(std::string_view printed);
  void choose_metric(Event& event, bool has_period);
  void release_held(Event& event);

  ReadContext& context_;
  TextTable names_;
  std::vector<Event> events_;
  std::size_t described_events_ = 0;
  std::optional<MetricId> cpu_metric_;
};

}  // namespace t2s::perf
