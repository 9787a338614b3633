// Takes a reader's samples in any order and leaves valid tracks in the StackSource.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <utility>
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

// What the command needs of its inputs. Each of these multiplies what has to be kept, so readers keep it only if asked.
struct Needs {
  Detail detail = Detail::runs;
  bool lines = false;
  // Whether the metrics that were not chosen stay in the source, with their addresses symbolized.
  bool other_metrics = false;
  // Whether the view will be the readable one, whose stacks follow async work to the code that started it.
  bool readable = false;
  // Whether to work out the metric `latency`, which exists only in the readable view.
  bool latency = false;
  // Whether to keep requests, collections and other events that are no samples.
  bool events = false;
  // Whether the events of an EventSource keep their fields, which may hold anything that the application knows.
  bool event_payloads = false;
};

// What a selection by CPU met, for the message if it leaves nothing.
struct CpusSeen {
  std::set<std::uint32_t> numbers;
  bool any_sample_without = false;
};

struct Sample {
  ThreadId thread{};
  MetricId metric{};
  std::optional<Nanos> time;  // a track is timed if all its samples are
  Weight weight = 0;          // of a time metric, also how long the sample lasts
  StackId stack = StackId::root;
  std::optional<std::uint32_t> cpu{};
  std::uint32_t count = 1;  // 0 for the later pieces of a sample that was cut
};

class TrackBuilder {
 public:
  // A run has no room for a CPU's number, so the selection by CPU is made here. An empty set keeps all samples.
  TrackBuilder(StackSource& source, Detail detail, std::set<std::uint32_t> cpus = {})
      : source_(source), detail_(detail), cpus_(std::move(cpus)) {}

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
  [[nodiscard]] const CpusSeen& cpus_seen() const { return cpus_seen_; }

 private:
  // Runs are added to their tracks' totals in batches, so that the cache misses of several overlap.
  struct PendingRun {
    Run run;
    Nanos code_changed;
    std::uint32_t track;
  };
  struct LastTrack {
    MetricId metric = id_at<MetricId>(UINT32_MAX);
    std::uint32_t track = 0;
  };

  bool keeps_cpu(std::optional<std::uint32_t> cpu);
  std::uint32_t track_for(ThreadId thread, MetricId metric, bool timed, Weight added);
  void look_up_track(ThreadId thread, MetricId metric);
  void add_pending_to_totals();
  std::uint64_t settle(Track& track) const;
  void order_used_metrics();

  StackSource& source_;
  Detail detail_;
  std::set<std::uint32_t> cpus_;
  CpusSeen cpus_seen_;
  InternTable<PairKey> track_ids_;
  std::vector<LastTrack> last_tracks_;  // by thread
  std::vector<Weight> metric_totals_;
  std::vector<int> metric_ranks_;
  std::vector<HashIndex> runs_by_stack_;  // by track
  std::vector<PendingRun> pending_;
  Nanos earliest_ = INT64_MAX;
  Nanos latest_ = INT64_MIN;
};

}  // namespace t2s
