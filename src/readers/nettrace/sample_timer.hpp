// Decides how long each of the sample profiler's samples lasts.
//
// The runtime's sampler works in rounds: it visits every managed thread in a fixed order, and then sleeps for one
// period. A round takes time of its own, so the true distance between samples is longer than the period, and a sample
// has to last until its thread's next one. But a thread with no managed frame is passed over, and then that distance
// says nothing about its last stack. The trace does not mark the rounds. What gives a missed round away is that some
// other thread was sampled twice in between. With a period of 1 ms:
//
//   time      0    2    4    6
//   thread A  a1   a2   a3   a4
//   thread B  b1             b2
//
// a1, a2 and a3 last 2 ms each. b1 lasts one period, since a2 and a3 both came before b2, and the rest of its gap is
// left empty. So does a sample that is followed by lost events, and so does each thread's last one, a4 and b2.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "readers/clr/runtime_events.hpp"
#include "source_events.hpp"
#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::nettrace {

class SampleTimer {
 public:
  SampleTimer(TrackBuilder& tracks, clr::RuntimeEvents& runtime, SourceEvents& sources, MetricId metric, Nanos period,
              Detail detail)
      : tracks_(tracks),
        runtime_(runtime),
        sources_(sources),
        metric_(metric),
        period_(period),
        merges_(detail != Detail::samples) {}

  // Between two calls of flush(), these may come in any order of time.
  void add(ThreadId thread, Nanos time, AddressStackId stack, bool in_managed_code) {
    pending_.emplace_back() = {time, thread, stack, std::exchange(lost_, false), in_managed_code};
  }
  void note_code_change(Nanos time) { code_changes_.push_back(time); }
  // Some samples are missing before the next one that is added.
  void note_loss() { lost_ = true; }

  // Call this where no later event can be earlier than one already added.
  void flush();
  void finish();

  // Calls visit(thread, time) for each thread whose stack ever changed, with a time at which it was surely not yet in
  // its final stack: one period before its last sample with another.
  template <class Visit>
  void for_each_last_change(Visit visit) const {
    for (std::size_t thread = 0; thread < open_.size(); ++thread) {
      if (const auto time = open_[thread].last_with_other_stack) visit(id_at<ThreadId>(thread), *time - period_);
    }
  }
  // How many samples came at the very instant of their thread's sample before.
  [[nodiscard]] std::uint64_t coincident() const { return coincident_; }

 private:
  struct PendingSample {
    Nanos time;
    ThreadId thread;
    AddressStackId stack;
    bool follows_loss;
    bool in_managed_code;
  };
  // Most samples only lengthen their thread's last run, so a run is held here until one does not.
  struct HeldRun {
    Nanos start = 0;
    Nanos end = 0;
    Nanos code_changed = 0;
    StackId stack = StackId::root;
    std::uint32_t count = 0;
    bool is_held = false;
    bool has_track = false;
  };
  // A thread's latest sample, whose length is not known yet.
  struct OpenSample {
    std::uint64_t number = 0;  // counts the samples of all threads from 1; 0 if the thread has had none
    Nanos time = 0;
    Nanos code_changed = 0;
    AddressStackId stack = AddressStackId::root;
    AddressStackId logical_stack = AddressStackId::root;
    bool in_managed_code = false;
    std::optional<Nanos> last_with_other_stack;
    HeldRun held;
  };
  void advance(const PendingSample& sample);
  void close(ThreadId thread, Nanos duration);
  void hold(ThreadId thread, Nanos start, Nanos duration, StackId stack, std::uint32_t count);
  void release(ThreadId thread);

  TrackBuilder& tracks_;
  clr::RuntimeEvents& runtime_;
  SourceEvents& sources_;
  MetricId metric_;
  Nanos period_;
  bool merges_;
  std::vector<PendingSample> pending_;
  std::vector<Nanos> code_changes_;
  Nanos code_changed_ = INT64_MIN;
  bool lost_ = false;
  std::vector<OpenSample> open_;  // by thread
  std::uint64_t count_ = 0;
  // The thread of an open sample that is numbered below this has missed a round.
  std::uint64_t missed_round_below_ = 0;
  std::uint64_t coincident_ = 0;
};

}  // namespace t2s::nettrace
