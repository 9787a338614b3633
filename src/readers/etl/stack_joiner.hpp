// Gives events their stacks.
//
// Windows logs a stack after its event, in events of its own that name the thread and the time of their owner. If the
// thread is in the kernel, the kernel half comes at once. The user half is walked only when the thread returns to user
// mode, perhaps seconds later, and then once for all events of that stay in the kernel:
//
//   10  sample A
//   10  stack for 10: write, syscall     A has its kernel half, and awaits a user half
//   11  sample B
//   11  stack for 11: copy, syscall      so does B
//   15  stack for 11: save, main         A is main;save;syscall;write, and B is main;save;syscall;copy
//
// Either half may also be a key whose addresses come later still. So each thread has a queue of events, and an event
// leaves the front of it once its stack can change no more. With keys that may be at the end of the trace.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "event.hpp"
#include "queued_event.hpp"
#include "stack_fragments.hpp"
#include "task_table.hpp"

namespace t2s::etl {

class StackJoiner {
 public:
  StackJoiner(StackFragments& fragments, TaskTable& tasks) : fragments_(fragments), tasks_(tasks) {}

  void add(const QueuedEvent& event, std::uint32_t tid);

  // This is the part of read_stack() that can be done ahead, on any thread. Other events than stacks give zeros.
  static PairKey fingerprint_stack(const Event& event);
  void read_stack(const Event& event, PairKey fingerprint);
  void read_key_use(const Event& event, bool is_kernel_half);
  void read_key_definition(const Event& event);

  // The .NET runtime logs a stack of its own inside an event or right after it, and does not name the owner. The stack
  // belongs to the thread's latest event of the runtime, which may be one that was never added here.
  void add_runtime_stack(std::uint32_t tid, ByteCursor addresses, std::size_t pointer_size);
  void note_other_runtime_event(std::uint32_t tid);

  [[nodiscard]] bool has_long_queues() const { return !long_queues_.empty(); }
  // These call take(thread, events) with finished events of one thread, in the order of time. In the first, `take` may
  // return false to leave them in the queue. The second is for the end of the trace.
  template <class Take>
  void drain_long_queues(Take take);
  template <class Take>
  void drain_all(Take take);

 private:
  enum class Half : std::uint8_t { kernel, user, both };
  // A stack looks for its owner only among this many of the thread's latest events.
  static constexpr std::size_t search_window = 256;

  struct Queue {
    ThreadId thread{};
    std::vector<QueuedEvent> events;
    std::vector<std::size_t> awaiting_user_half;  // indexes into `events`
    bool awaits_runtime_stack = false;
    // This doubles while nothing can leave, so that a queue that is stuck is not searched again and again.
    std::size_t drain_above = 2 * search_window;
  };
  // The idle threads share one id and are sampled on the same tick, so they are told apart by their CPU.
  struct QueueId {
    bool is_idle;
    std::size_t index;  // the CPU of an idle thread, and else the thread's id in the model
  };
  // The start of a stack event's payload, and of a key's use.
  struct Owner {
    std::uint64_t ticks;
    std::uint32_t pid;
    std::uint32_t tid;
  };

  static Owner read_owner(ByteCursor& payload);
  Queue& queue_of(std::uint32_t tid, std::uint16_t cpu);
  static QueuedEvent* find_owner(Queue& queue, std::uint64_t ticks, Half half);
  template <class MakeFragment>
  void attach(const Owner& owner, std::uint16_t cpu, Half half, MakeFragment make_fragment);
  [[nodiscard]] std::size_t count_finished(const Queue& queue) const;
  static void drop_front(Queue& queue, std::size_t count);

  StackFragments& fragments_;
  TaskTable& tasks_;
  std::vector<Queue> idle_queues_;
  std::vector<Queue> thread_queues_;
  std::vector<QueueId> long_queues_;
};

template <class Take>
void StackJoiner::drain_long_queues(Take take) {
  for (const QueueId id : long_queues_) {
    Queue& queue = (id.is_idle ? idle_queues_ : thread_queues_)[id.index];
    const std::size_t count = count_finished(queue);
    if (count > 0 && take(queue.thread, std::span<const QueuedEvent>(queue.events).first(count)))
      drop_front(queue, count);
    queue.drain_above = 2 * queue.events.size();
  }
  long_queues_.clear();
}

template <class Take>
void StackJoiner::drain_all(Take take) {
  for (std::vector<Queue>* queues : {&idle_queues_, &thread_queues_}) {
    for (Queue& queue : *queues) {
      const std::vector<QueuedEvent> events = std::move(queue.events);
      if (!events.empty()) take(queue.thread, std::span(events));
    }
  }
}

}  // namespace t2s::etl
