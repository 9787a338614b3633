// Decides how long each of the sample profiler's samples lasts: until its thread's next one. It lasts one nominal
// period instead if it is the thread's last, or if the sampler went on without seeing the thread or lost events.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "trace2speedscope/model/track_builder.hpp"

namespace t2s::nettrace {

class SampleTimer {
 public:
  SampleTimer(TrackBuilder& tracks, MetricId metric) : tracks_(tracks), metric_(metric) {}

  void set_period(Nanos period) { period_ = period; }

  // Between two calls of flush(), these may come in any order of time.
  void add(ThreadId thread, Nanos time, StackId stack) {
    pending_.push_back({time, thread, stack, std::exchange(lost_, false)});
  }
  void note_code_change(Nanos time) { code_changes_.push_back(time); }
  // Some samples are missing before the next one that is added.
  void note_loss() { lost_ = true; }

  // Call where no later event can be earlier than one already added.
  void flush();
  void finish();

  // visit(thread, time): a period before the last sample in which the thread had another stack than it ended with.
  template <class Visit>
  void for_each_last_change(Visit visit) const {
    for (std::size_t thread = 0; thread < open_.size(); ++thread) {
      if (const auto time = open_[thread].last_elsewhere) visit(id_at<ThreadId>(thread), *time - period_);
    }
  }
  // Samples of a thread at the very instant of its sample before.
  [[nodiscard]] std::uint64_t coincident() const { return coincident_; }

 private:
  struct Pending {
    Nanos time;
    ThreadId thread;
    StackId stack;
    bool follows_loss;
  };
  struct Open {
    std::uint64_t number = 0;  // its place among all samples, from 1
    Nanos time = 0;
    Nanos code_changed = 0;
    StackId stack = StackId::root;
    std::optional<Nanos> last_elsewhere;
  };
  void advance(const Pending& sample);
  void close(ThreadId thread, Nanos duration);

  TrackBuilder& tracks_;
  MetricId metric_;
  Nanos period_ = 0;
  std::vector<Pending> pending_;
  std::vector<Nanos> code_changes_;
  Nanos code_changed_ = INT64_MIN;
  bool lost_ = false;
  std::vector<Open> open_;  // by thread
  std::uint64_t count_ = 0;
  // An open sample numbered below this has been passed by a whole round of the sampler.
  std::uint64_t passed_below_ = 0;
  std::uint64_t coincident_ = 0;
};

}  // namespace t2s::nettrace
