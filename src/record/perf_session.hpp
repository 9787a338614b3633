// One recording through perf events, from the kernel's buffers to a perf.data file.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "perf_attributes.hpp"
#include "perf_file.hpp"
#include "perf_records.hpp"

namespace t2s::record {

class PerfSession {
 public:
  // Settles the events and makes their buffers. Nothing is written before the first step().
  PerfSession(PerfEvents& kernel, const Sampling& sampling, EventStart start, const Settings& settings,
              Diagnostics& diagnostics);

  // The events lie idle on this thread. The next program that it starts inherits them, and they wake at its exec.
  void follow_next_command();
  // Opens the events on every thread of a running process and of its descendants.
  void follow_process(std::int64_t pid);

  // Waits a few milliseconds at most, and writes what has come.
  void step();
  // Whether the user has interrupted, or the time is up.
  [[nodiscard]] bool should_stop() const;
  // `target` is the end of the command line that the file keeps. The caller adds what it knows to the outcome.
  Outcome finish(const std::vector<std::string>& target);

  [[nodiscard]] const std::set<std::int64_t>& dotnet_pids() const { return filter_.dotnet_pids(); }

 private:
  using Clock = std::chrono::steady_clock;

  std::errc follow_thread(std::int64_t tid);
  void describe_kernel();
  void describe_threads(const std::vector<RunningThread>& threads);
  void collect();
  void write_collected();
  [[nodiscard]] bool lacks_counters() const { return sampling_.prefers_cycles && !plan_.counts_cycles; }
  [[nodiscard]] std::uint64_t event_id() const { return plan_.events.front().ids.front(); }

  PerfEvents& kernel_;
  const Sampling& sampling_;
  const Settings& settings_;
  Diagnostics& diagnostics_;
  LinuxMachine machine_;
  EventPlan plan_;
  RecordFilter filter_;
  std::vector<KernelImage> kernel_images_;
  std::string drained_;
  std::string collected_;
  std::uint64_t start_size_ = 0;  // of the file's part before the records; 0 until that is written
  std::uint64_t records_size_ = 0;
  Clock::time_point started_;
};

}  // namespace t2s::record
