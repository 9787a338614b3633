// What lasts from one chunk to the next: the metrics, the threads, and what can be settled only at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "settings.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::jfr {

// Where two kinds of event measure the same thing, each has a metric, so that nothing is counted twice. The better one
// that the recording has gets the plain name, `cpu` or `alloc`.
struct Metrics {
  MetricId cpu_time;   // jdk.CPUTimeSample
  MetricId execution;  // jdk.ExecutionSample
  MetricId samples;    // the same, where the period is unknown or is no time
  MetricId wall;
  MetricId tlab_allocations;
  MetricId sampled_allocations;
  MetricId malloc;
  MetricId contention;
  MetricId park;
  MetricId exceptions;
  MetricId native;
  MetricId sleeping;
};

struct JavaThread {
  std::uint64_t os_id = 0;
  std::uint64_t java_id = 0;
  bool is_virtual = false;
  std::string name{};
};

class Recording {
 public:
  explicit Recording(ReadContext& read_context);

  // The time of a chunk's start. The first chunk starts at zero.
  Nanos start_chunk(std::uint64_t nanos_since_1970);
  [[nodiscard]] Nanos start() const { return start_; }
  void note_settings(const Settings& settings);
  // For a chunk that was cut before its settings.
  [[nodiscard]] std::optional<Nanos> last_period() const { return last_period_; }
  // Files of several JVMs may be joined, so this holds until the next call.
  void note_jvm(std::uint64_t pid, std::string_view version);
  ThreadId thread(const JavaThread& java);

  // Throws, and adds nothing, if the weights would pass their limit.
  void add(const Sample& sample);
  // A wait whose length the JDK has measured. With the CPU samples these make the wall time, unless that was sampled.
  void add_wait(ThreadId thread, Nanos start, Nanos length, StackId stack, Marker reason);
  StackId with_marker(StackId stack, Marker marker);
  // `paused` serves where the pauses have no events of their own.
  void add_collection(Collection collection, std::string_view collector, std::string_view cause, Nanos paused);

  void finish();

  ReadContext& context;
  const Metrics metrics;

 private:
  [[nodiscard]] bool has_samples(MetricId metric) const;
  // Gives the name of `better` to `other` if only that can have samples, and returns the one that has the name.
  MetricId give_plain_name(MetricId better, MetricId other);
  void finish_collections();

  std::optional<std::uint64_t> origin_;
  Nanos start_ = 0;
  std::optional<Nanos> last_period_;
  Weight total_ = 0;  // of all metrics
  ProcessId process_;
  PairMap<ProcessId> processes_;
  InternTable<PairKey> thread_ids_;
  PairMap<ThreadId> threads_;
  PairMap<FrameId> markers_;
  std::vector<Sample> waits_;
  std::vector<Pause> summed_pauses_;
  std::vector<Pause> calls_to_collect_;
  bool samples_time_ = false;
  bool samples_only_wall_ = false;
};

}  // namespace t2s::jfr
