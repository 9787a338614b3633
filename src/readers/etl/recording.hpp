// Takes the events of one recording in the order of time, and at the end turns what it kept into samples.
#pragma once

#include <vector>

#include "image_table.hpp"
#include "stack_joiner.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/readers/clr_events.hpp"

namespace t2s::etl {

class Recording {
 public:
  Recording(ReadContext& context, TickClock clock);

  static bool wants(const Event& event);
  void read(const Event& event);
  void finish(std::uint64_t event_count);

 private:
  struct Interval {
    std::uint64_t from_ticks;
    Nanos length;
  };

  void read_kernel(const Event& event);
  void read_clr(const Event& event);
  void read_sample(const Event& event);
  void read_switch(const Event& event);
  void read_interval(const Event& event);
  [[nodiscard]] Nanos time_of(const Event& event) const;
  Nanos note_code_change(const Event& event);
  void add_samples();
  StackId stack_for(const Moment& moment);
  void report(std::uint64_t event_count);

  ReadContext& context_;
  TickClock clock_;
  UnnamedStacks& unnamed_;
  TaskTable tasks_;
  ImageTable images_;
  StackJoiner joiner_;
  clr::CodeEvents code_events_;
  std::vector<clr::Measure> measures_;
  std::vector<Interval> intervals_;
  std::vector<Nanos> code_changes_;
  Site truncated_;
  Site no_stack_;

  Tally unreadable_events_;
  std::uint64_t samples_ = 0;
  std::uint64_t idle_samples_ = 0;
  std::uint64_t stackless_samples_ = 0;
  std::uint64_t samples_with_undefined_keys_ = 0;
  bool saw_switches_ = false;
  bool saw_compact_switches_ = false;
};

}  // namespace t2s::etl
