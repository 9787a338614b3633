// What a reader needs to follow .NET's async work. It hands over the events of EventSources as it finds them, and asks
// for the logical stacks of its samples in the order of time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "event_sources.hpp"
#include "task_tracker.hpp"

namespace t2s::tasks {

class AsyncWork {
 public:
  AsyncWork(ReadContext& context, AddressStacks& stacks, clr::RuntimeEvents& runtime)
      : context_(context), stacks_(stacks), runtime_(runtime), sources_(context) {}

  EventSources& sources() { return sources_; }
  // False for the raw view, where tasks are followed only for the requests and their latency.
  [[nodiscard]] bool links_stacks() const { return context_.options.needs.readable; }

  // These come in the order of time. See TaskTracker.
  void add(const TaskEvent& event, ThreadId thread, Nanos time, AddressStackId stack) {
    latest_ = std::max(latest_, time);
    TaskTracker& tracker = tracker_of(thread);
    tracker.activities().note_code_change(code_changed_);
    tracker.add(event, thread, time, stack);
  }
  AddressStackId add_sample(ThreadId thread, Nanos start, std::optional<Nanos> length, AddressStackId stack);
  AddressStackId link_sample(ThreadId thread, AddressStackId stack);
  AddressStackId link_event(ThreadId thread, ActivityId activity, AddressStackId stack);
  void note_code_change(Nanos time) { code_changed_ = time; }
  // Events are missing, of threads unknown.
  void note_loss() { lost_events_ = true; }
  // Call this once the tracks have all samples.
  void finish();

 private:
  TaskTracker* find_tracker(ThreadId thread);
  TaskTracker& tracker_of(ThreadId thread);

  ReadContext& context_;
  AddressStacks& stacks_;
  clr::RuntimeEvents& runtime_;
  EventSources sources_;
  std::vector<std::unique_ptr<TaskTracker>> trackers_;  // by process
  Nanos latest_ = 0;
  Nanos code_changed_ = INT64_MIN;
  bool lost_events_ = false;
};

}  // namespace t2s::tasks
