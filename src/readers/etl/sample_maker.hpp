// Turns moments whose stacks are whole into samples of the model.
#pragma once

#include <vector>

#include "stack_joiner.hpp"
#include "thread_time.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/readers/clr_events.hpp"

namespace t2s::etl {

class SampleMaker {
 public:
  SampleMaker(ReadContext& context, AddressStacks& stacks, TickClock clock);

  // What moments need to know of the trace up to their time. Each comes in the order of time.
  void read_interval(const Event& event);
  void note_code_change(Nanos time);
  void note_switch(std::uint64_t ticks);
  // Returns its place, for a moment.
  std::size_t keep_measure(clr::Measure measure);

  // False if they have to wait for something that the trace has not said yet.
  bool add(ThreadId thread, std::span<const Moment> moments, StackJoiner& joiner);
  // From now on add() takes all.
  void note_end_of_trace();
  void finish();

  [[nodiscard]] std::uint64_t samples() const { return samples_; }

 private:
  struct Interval {
    std::uint64_t from_ticks;
    Nanos length;
  };

  StackId stack_of_sample(const Moment& moment, StackJoiner& joiner);
  void add_running_time(const ThreadTime::Step& step, bool by_count);
  void add_other(const Moment& moment, const ThreadTime::Step& step);
  [[nodiscard]] Nanos interval_at(std::uint64_t ticks) const;

  ReadContext& context_;
  AddressStacks& stacks_;
  TickClock clock_;
  MetricId cpu_;
  MetricId wall_;
  ThreadTime thread_time_;
  clr::Metrics metrics_;
  Site truncated_;
  Site no_stack_;
  std::vector<clr::Measure> measures_;
  std::vector<Interval> intervals_;
  std::vector<Nanos> code_changes_{INT64_MIN};
  bool saw_switches_ = false;
  bool trace_ended_ = false;
  // Where switches begin late, the wall time before these ticks is that of the samples.
  std::uint64_t counted_until_ = 0;

  std::uint64_t samples_ = 0;
  std::uint64_t stackless_samples_ = 0;
  std::uint64_t samples_with_undefined_keys_ = 0;
  std::uint64_t impossible_times_ = 0;
};

}  // namespace t2s::etl
