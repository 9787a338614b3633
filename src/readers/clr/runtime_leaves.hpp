// Gives the samples that were taken during a collection's pause or a compilation their [GC] or [JIT] leaf. This is done
// while reading, so that a command that keeps only totals need not keep time for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::clr {

class RuntimeLeaves {
 public:
  RuntimeLeaves(StackSource& source, AddressStacks& stacks) : source_(source), stacks_(stacks) {}

  // Each of these is told in the order of the ends, and before the samples that it concerns.
  void add_pause(ProcessId process, Nanos start, Nanos end);
  void add_collecting(ThreadId thread, Nanos start, Nanos end);
  void add_compiling(ThreadId thread, Nanos start, Nanos end);

  // For a sample of the CPU, which belongs to a collection only if its thread takes part in it.
  AddressStackId with_leaf(ThreadId thread, Nanos time, AddressStackId stack);
  // For a sample of the runtime's own sampler, which cannot sample during a pause: the sample before it lasts through
  // it, and is cut at its edges. Only the first piece counts as a sample. The pieces last until the next call.
  std::span<const Sample> pieces_of(Sample sample, bool in_managed_code);
  // The same, for a stretch of a thread's time that is not its next sample.
  std::span<const Sample> cut_at_pauses(Sample sample);

 private:
  // A pause does not hold up a thread that rests in native code. Most threads of a server do, and cutting their samples
  // at every pause would multiply their runs for nothing.
  static constexpr std::uint32_t long_rest = 50;

  struct Interval {
    Nanos start;
    Nanos end;
  };
  using Intervals = std::vector<Interval>;  // sorted and disjoint
  struct ThreadState {
    Intervals collecting;
    Intervals compiling;
    StackId last_stack = StackId::root;
    std::uint32_t samples_at_rest = 0;
  };

  static void add(Intervals& intervals, Nanos start, Nanos end);
  static std::span<const Interval> ending_after(const Intervals& intervals, Nanos time);
  static bool covers(const Intervals& intervals, Nanos time);
  ThreadState& state_of(ThreadId thread);
  StackId below(StackId stack, Marker leaf);

  StackSource& source_;
  AddressStacks& stacks_;
  std::vector<Intervals> pauses_;  // by process
  std::vector<ThreadState> threads_;
  std::vector<Sample> pieces_;
};

}  // namespace t2s::clr
