// Takes perf's samples and side records in the order of time, and makes the threads, metrics and tracks of the model.
// The readers of perf text and of perf.data both end here, so that a recording gives the same figures in either form.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "event_weights.hpp"
#include "thread_reader.hpp"
#include "waits.hpp"

namespace t2s::perf {

// This is the default of kernel.perf_event_max_stack. The kernel drops the outer frames and leaves no mark.
constexpr std::size_t kernel_depth_limit = 127;

class SampleSink {
 public:
  // The stacks are those of `addresses` if it is given, and else those of the context's source.
  explicit SampleSink(ReadContext& context, AddressStacks* addresses = nullptr);

  void describe(const EventDescription& description) { weights_.describe(description); }
  // An idle sample has no `stack`. `traced` is the payload of sched:sched_switch, or null.
  void add_sample(const Header& header, std::optional<StackId> stack, const TracedSwitch* traced);
  void add_switch(const Header& header, SwitchKind kind);
  void add_exit(const Header& header, std::optional<TaskIds> task);
  void add_fork(TaskIds task, std::optional<std::int64_t> parent_pid) { threads_.add_fork(task, parent_pid); }
  void add_name(TaskIds task, std::string_view name) { threads_.add_name(task, name); }
  void add_lost(std::uint64_t events) { lost_events_ += events; }
  // Completes the tracks.
  void finish();
  // Says what was lost or left out.
  void report(std::uint64_t samples_at_depth_limit, std::size_t depth_limit);

 private:
  std::optional<Nanos> time_of_sample(const Header& header);
  [[nodiscard]] std::optional<Nanos> time_of_side_record(const Header& header) const;

  ReadContext& context_;
  ThreadReader threads_;
  EventWeights weights_;
  Waits waits_;
  std::optional<Nanos> origin_;
  std::uint64_t idle_samples_ = 0;
  std::uint64_t lost_events_ = 0;
};

// Does nothing unless `version` looks like one, since the text goes into every output.
void set_recorder(About& about, std::string_view program, std::string_view version);

}  // namespace t2s::perf
