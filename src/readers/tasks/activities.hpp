// The start/stop activities that are open in one process. An outermost one is a request, and has a log of spans if
// latency is wanted. So has the process itself, for its top-level tasks, until it turns out to have requests.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "latency.hpp"
#include "task_event.hpp"

namespace t2s::tasks {

// On whose behalf some code runs. A copy stays with work that outlives its request.
struct Context {
  ActivityId activity = 0;
  ActivityId request = 0;
  AddressStackId markers = AddressStackId::root;  // the request, and the activities inside it
  AddressStackId call = AddressStackId::root;     // inside an outgoing call, the stack for its awaits, without markers
};

class Activities {
 public:
  Activities(ReadContext& context, AddressStacks& stacks, ProcessId process);

  // Empty for an activity that has stopped, or that started before the recording.
  [[nodiscard]] Context context_of(ActivityId activity) const;
  [[nodiscard]] bool is_open(ActivityId activity) const { return open_.contains(activity); }

  // `origin` is the logical stack of the event. Returns the new activity's context.
  Context start(const TaskEvent& event, ThreadId thread, Nanos time, AddressStackId origin);
  // What was around the activity that this event stops; nothing if it stops none.
  [[nodiscard]] std::optional<Context> outside_of(const TaskEvent& stop) const;
  void stop(ActivityId activity, Nanos time, TaskId task);
  void note_loss() { lost_events_ = true; }
  void note_task_event() { has_task_events_ = true; }
  [[nodiscard]] bool has_task_events() const { return has_task_events_; }

  // Null if the context's time counts toward no latency.
  SpanLog* log_of(const Context& context);
  void log(const Context& context, const Span& span);
  AddressStackId awaiting(const Context& context, AddressStackId origin, LinkKind kind);
  // A log must not grow with the length of the trace. Once the open spans are in the full ones, flush them.
  [[nodiscard]] bool has_full_log() const { return has_full_log_; }
  void flush_full_logs(Nanos time);
  void note_code_change(Nanos time);
  // Ends what is still open.
  void finish(Nanos end_of_trace);

 private:
  struct Activity {
    Context context;
    Context outside;
    TaskEvent::Kind kind = TaskEvent::Kind::none;
    std::uint32_t name = 0;
    FrameId frame = FrameId::invalid;
    ThreadId thread{};
    Nanos start = 0;
    Nanos flushed_until = 0;
    SpanLog log{};
  };
  static constexpr std::size_t most_spans = 100'000;

  AddressStackId below(AddressStackId stack, FrameId marker) {
    return stacks_.child(stack, Address::of_marker(marker));
  }
  AddressStackId with_marker(AddressStackId markers, FrameId marker);
  void end(Activity& activity, Nanos time, TaskId task, bool finished);
  void flush(Activity& request, Nanos time, TaskId task);

  ReadContext& context_;
  AddressStacks& stacks_;
  std::optional<Latency> latency_;
  FrameId awaiting_ = FrameId::invalid;
  FrameId untraced_ = FrameId::invalid;
  std::unordered_map<ActivityId, Activity> open_;
  std::optional<SpanLog> top_level_log_;
  bool has_full_log_ = false;
  bool has_task_events_ = false;
  bool lost_events_ = false;
};

}  // namespace t2s::tasks
