// Follows the tasks of one process from thread to thread, given its events in the order of time, and so knows on whose
// behalf each thread runs.
//
// A thread has a stack of scopes, since a task that completes may resume its awaiter at once. Most scopes have an event
// at both ends. Those that begin with a request or a timer have none at their end, and are called borrowed.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "activities.hpp"
#include "readers/clr/runtime_events.hpp"
#include "task_table.hpp"

namespace t2s::tasks {

class TaskTracker {
 public:
  TaskTracker(ReadContext& context, AddressStacks& stacks, clr::RuntimeEvents& runtime, ProcessId process)
      : stacks_(stacks), runtime_(runtime), activities_(context, stacks, process) {}

  void add(const TaskEvent& event, ThreadId thread, Nanos time, AddressStackId stack);
  // For the latency, the sample lasts from `start` until the thread's next one, and no longer than `length`.
  void add_sample(ThreadId thread, Nanos start, std::optional<Nanos> length, AddressStackId stack);
  // The logical stack of a sample that is taken now.
  AddressStackId link_sample(ThreadId thread, AddressStackId stack);
  // The logical stack of an event that the thread has logged itself, and that therefore names its activity.
  AddressStackId link_event(ThreadId thread, ActivityId activity, AddressStackId stack);
  void finish(Nanos end);

  Activities& activities() { return activities_; }

 private:
  struct Scope {
    enum class End : std::uint8_t { unknown, continuation_returned, task_completed, step_ended };
    End end = End::unknown;
    TaskId ends_with = 0;  // the id in the event that ends it
    TaskId task = 0;
    AddressStackId origin = AddressStackId::root;
    LinkKind kind = LinkKind::none;
    Context context{};
    ActivityId first_request = 0;
    TaskId last_yield = 0;
    bool has_suspended = false;  // what its thread does now is no longer the task's work

    [[nodiscard]] bool is_borrowed() const { return end == End::unknown; }
  };
  struct ThreadState {
    ThreadId id{};
    std::vector<Scope> scopes;
    // The innermost scope's time is logged up to here. The latest sample in it stands for the time until its end.
    Nanos logged_until = 0;
    std::optional<AddressStackId> sample;
    Nanos sample_end = 0;
    std::vector<TaskId> blocked_on;
  };

  void log_run(ThreadState& thread, Nanos until, bool is_event);
  void log_wait(TaskId id, Task& task, TaskId waker);
  void log_open_spans();
  void push(ThreadState& thread, Scope scope);
  void pop(ThreadState& thread);
  void close(ThreadState& thread, Scope::End end, TaskId id);
  void follow_activity(ThreadState& thread, ActivityId activity, AddressStackId stack);
  AddressStackId origin_at(const ThreadState& thread, AddressStackId stack);
  Task& create(ThreadState& thread, TaskId id, LinkKind kind, AddressStackId stack);
  void resume(ThreadState& thread, TaskId id, Scope::End end, TaskId ends_with);
  void begin_await(ThreadState& thread, const TaskEvent& event, AddressStackId stack);
  void end_wait(ThreadState& thread, TaskId target);
  void fire_timer(ThreadState& thread, TaskId id);
  void start_activity(ThreadState& thread, const TaskEvent& event, AddressStackId stack);
  void stop_activity(ThreadState& thread, const TaskEvent& event, AddressStackId stack);
  void add_origin_event(ThreadState& thread, const TaskEvent& event, AddressStackId stack);

  AddressStacks& stacks_;
  clr::RuntimeEvents& runtime_;
  Activities activities_;
  Tasks tasks_;
  Tasks timers_;
  std::unordered_map<ThreadId, ThreadState> threads_;
  Nanos now_ = 0;
};

}  // namespace t2s::tasks
