// The centre of the program: what every reader makes, every transform rewrites and every writer reads.
// validate.hpp states the invariants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/model/about.hpp"
#include "trace2speedscope/model/events.hpp"
#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/model/stack_table.hpp"

namespace t2s {

enum class Unit : std::uint8_t { nanoseconds, bytes, count };

// What a metric means to the stages that treat some specially. None of them goes by its name.
enum class MetricRole : std::uint8_t {
  other,
  cpu,      // time on a CPU
  wall,     // time on a CPU or off it
  latency,  // time from the start of a request or a task to its end
  samples,  // every sample weighs 1
};

// What a weight measures. Metrics have separate tracks and are never added together.
struct Metric {
  std::string name;
  Unit unit = Unit::count;
  // Weights are in units of 10^-decimals. Only imported counts with fractions need this.
  int decimals = 0;
  // Never the default: allocations must not pass for a time profile.
  bool only_on_request = false;
  // The perf event as it was printed, where that is not the name.
  std::string event{};
  MetricRole role = MetricRole::other;

  // "1.23 s", "4.5 MB" or "1,234"
  [[nodiscard]] std::string format(Weight weight) const;
  // "1.23 s wall"
  [[nodiscard]] std::string format_with_name(Weight weight) const { return format(weight) + " " + name; }
  [[nodiscard]] std::string_view unit_name() const;
};

inline Metric cpu_time() { return {.name = "cpu", .unit = Unit::nanoseconds, .role = MetricRole::cpu}; }
inline Metric wall_time() { return {.name = "wall", .unit = Unit::nanoseconds, .role = MetricRole::wall}; }
inline Metric latency_time() {
  return {.name = "latency", .unit = Unit::nanoseconds, .only_on_request = true, .role = MetricRole::latency};
}
inline Metric sample_count() { return {.name = "samples", .unit = Unit::count, .role = MetricRole::samples}; }

// Processes and threads are records of their own, since the system reuses ids.
struct Process {
  std::optional<std::int64_t> pid;
  std::string name;
  std::string command_line;
  // The application that a host runs: "X" for `dotnet X.dll`. Empty if the name says it all.
  std::string application{};
  std::optional<std::int64_t> parent_pid{};
  // What the system counted during the whole recording, whatever is selected. Only `record` knows it.
  std::optional<Nanos> cpu_time{};
  std::uint32_t repetition = 0;  // which run of the command it belongs to, where About::repetitions counts any

  // "name (pid)", leaving out what is unknown; empty if both are.
  [[nodiscard]] std::string label() const;
};

struct Thread {
  ProcessId process{};
  std::optional<std::int64_t> tid;
  std::string name;
  std::optional<Nanos> cpu_time{};  // as a process has it
  // Its CPU time for each unit of its sampled wall time outside the known waits. Unlike `cpu_time`, it outlasts
  // filters.
  std::optional<double> cpu_share{};

  [[nodiscard]] std::string label() const;
};

// Samples of one stack that follow each other. Duration says where to draw and weight how much to count: the two are
// equal on a timeline of a time metric, and elsewhere the duration is zero.
struct Run {
  Nanos start = 0;
  Nanos duration = 0;
  Weight weight = 0;
  StackId stack = StackId::root;
  std::uint32_t samples = 1;

  [[nodiscard]] Nanos end() const { return start + duration; }
  // Takes in another run, unless the count of samples would overflow.
  bool absorb(const Run& other) {
    if (other.samples > UINT32_MAX - samples) return false;
    duration += other.duration;
    weight += other.weight;
    samples += other.samples;
    return true;
  }
  bool operator==(const Run&) const = default;
};

struct Track {
  ThreadId thread{};
  MetricId metric{};
  // The runs of a timed track are sorted and disjoint. Those of any other are in no order.
  bool timed = false;
  std::vector<Run> runs;

  [[nodiscard]] Weight weight() const;
  [[nodiscard]] std::uint64_t samples() const;
  // Joins runs of one stack: all of them in an untimed track, and in a timed one the neighbours that touch.
  void merge_runs();
  // Gives up time: one run for each stack, in the order of their ids.
  void sum_per_stack();
};

// How far `Run::samples` can be trusted.
enum class SampleCounts : std::uint8_t {
  exact,
  per_thread,  // a track's sum is exact, and is spread over its runs by their weight
  none,        // the format keeps only weights, and `Run::samples` counts its entries
};

// Which names and frames a profile shows: the recorder's, or those of the program as its author wrote it.
enum class View : std::uint8_t { raw, readable };

struct StackSource {
  FrameTable frames;
  StackTable stacks;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Metric> metrics;  // the default one first
  std::vector<Track> tracks;
  SampleCounts sample_counts = SampleCounts::exact;
  // A stored profile may have given up its threads, and then each process has one track for all of them.
  bool threads_summed = false;
  View view = View::raw;
  About about;
  Events events;

  ProcessId add_process(Process process);
  ThreadId add_thread(Thread thread);
  // Finds the metric by name, or adds it.
  MetricId metric_id(const Metric& metric);

  [[nodiscard]] const Thread& thread_of(const Track& track) const { return threads[index_of(track.thread)]; }
  [[nodiscard]] const Process& process_of(const Track& track) const {
    return processes[index_of(thread_of(track).process)];
  }
  [[nodiscard]] const Metric& metric_of(const Track& track) const { return metrics[index_of(track.metric)]; }
  // Whether the track can be drawn on a time axis.
  [[nodiscard]] bool is_timeline(const Track& track) const {
    return track.timed && metric_of(track).unit == Unit::nanoseconds;
  }
  // "process (pid) · thread (tid)"
  [[nodiscard]] std::string label_of(const Track& track) const;
};

}  // namespace t2s
