// Takes a reader's samples in any order and leaves valid tracks in the StackSource.
#pragma once

#include <cstdint>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// How much the later stages need. Less detail takes less memory.
enum class Detail : std::uint8_t {
  totals,   // one run for each stack of a track
  runs,     // a timeline
  samples,  // a timeline in which no samples are merged, so that a time window can count them
};

struct Sample {
  ThreadId thread{};
  MetricId metric{};
  std::optional<Nanos> time;  // a track is timed if all its samples are
  Weight weight = 0;          // of a time metric, also how long the sample lasts
  StackId stack = StackId::root;
};

class TrackBuilder {
 public:
  TrackBuilder(StackSource& source, Detail detail) : source_(source), detail_(detail) {}

  // A sample never joins a run that began before `code_changed`: the same addresses may have meant other code then.
  void add(const Sample& sample, Nanos code_changed = INT64_MIN);

  // Copies every run of one time metric into another: wall time is the waits and the CPU time.
  // Runs that are added later are not copied.
  void copy_runs(MetricId from, MetricId to);

  // Metrics end up in the order of their ranks, which start at zero. The first is the default.
  void rank_metric(MetricId metric, int rank);

  // Sorts the runs, starts an overlapping one where the last ends, and drops the metrics that have no samples.
  void finish(Diagnostics& diagnostics);

  // From the first sample to the end of the last.
  [[nodiscard]] Nanos span() const { return latest_ > earliest_ ? latest_ - earliest_ : 0; }
  [[nodiscard]] Nanos latest() const { return latest_; }

 private:
  // A run that waits to be added to its track's totals, so that the cache misses of several overlap.
  struct Waiting {
    Run run;
    Nanos code_changed;
    std::uint32_t track;
  };
  struct LastTrack {
    MetricId metric = id_at<MetricId>(UINT32_MAX);
    std::uint32_t track = 0;
  };

  std::uint32_t track_for(ThreadId thread, MetricId metric, bool timed, Weight added);
  void look_up_track(ThreadId thread, MetricId metric);
  void add_waiting_to_totals();
  std::uint64_t settle(Track& track) const;
  void order_used_metrics();

  StackSource& source_;
  Detail detail_;
  InternTable<PairKey> track_ids_;
  std::vector<LastTrack> last_tracks_;  // by thread
  std::vector<Weight> metric_totals_;
  std::vector<int> metric_ranks_;
  std::vector<HashIndex> runs_by_stack_;  // by track
  std::vector<Waiting> waiting_;
  Nanos earliest_ = INT64_MAX;
  Nanos latest_ = INT64_MIN;
};

}  // namespace t2s
