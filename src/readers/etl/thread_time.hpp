// Wall time from context switches. A wait runs from a switch out to the next switch in, under the stack of the switch
// in. Running time is measured, not counted: each stack lasts until the thread's next sample or switch out.
#pragma once

#include <vector>

#include "trace2speedscope/readers/reader.hpp"

namespace t2s::etl {

class ThreadTime {
 public:
  ThreadTime(ReadContext& context, AddressStacks& stacks, MetricId wall);

  struct Step {
    ThreadId thread;
    Nanos time;
    StackId stack;
    Nanos interval;  // between samples
    Nanos code_changed;
    bool kept;  // by the selection of CPUs
  };
  void switch_in(const Step& step);
  void sample(const Step& step);
  void switch_out(const Step& step, bool exits);
  void finish();

 private:
  struct State {
    std::optional<Step> running;
    std::optional<Step> stopped;
    bool sampled_while_stopped = false;
  };
  State& state_of(ThreadId thread);
  void end_running(State& state, Nanos time, bool switch_out_is_missing);

  ReadContext& context_;
  AddressStacks& stacks_;
  MetricId wall_;
  Site waiting_;
  std::vector<State> states_;
};

}  // namespace t2s::etl
