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

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "prepared_event.hpp"
#include "queued_event.hpp"
#include "stack_fragments.hpp"
#include "task_table.hpp"

namespace t2s::etl {

class StackJoiner {
 public:
  StackJoiner(StackFragments& fragments, TaskTable& tasks) : fragments_(fragments), tasks_(tasks) {}

  // It is inline so that the event is built in its queue. A copy would stall the processor, on fields just written.
  void add(const QueuedEvent& event, std::uint32_t tid) { append(tid, event.cpu, event.kind) = event; }

  void add_stack(const PreparedEvent& stack);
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
  // Tasks move between threads, so the events of the threads for which `is_chosen` holds must leave in one order. This
  // calls take(thread, event) for those before `ticks` that no unfinished one precedes, or with no `ticks` for all.
  template <class Choose, class Take>
  void drain_in_order(std::optional<std::uint64_t> ticks, Choose is_chosen, Take take);

 private:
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

  QueuedEvent& append(std::uint32_t tid, std::uint16_t cpu, QueuedEvent::Kind kind);
  Queue& queue_of(std::uint32_t tid, std::uint16_t cpu);
  static QueuedEvent* find_owner(Queue& queue, std::uint64_t ticks, StackHalf half);
  template <class MakeFragment>
  void attach(const StackOwner& owner, std::uint16_t cpu, StackHalf half, MakeFragment make_fragment);
  [[nodiscard]] std::size_t count_finished(const Queue& queue, std::size_t most) const;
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
    const std::size_t count = count_finished(queue, queue.events.size() - std::min(queue.events.size(), search_window));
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

template <class Choose, class Take>
void StackJoiner::drain_in_order(std::optional<std::uint64_t> ticks, Choose is_chosen, Take take) {
  struct Cursor {
    Queue* queue;
    std::size_t next = 0;

    [[nodiscard]] std::pair<std::uint64_t, ThreadId> key() const { return {queue->events[next].ticks, queue->thread}; }
  };
  std::vector<Cursor> heap;
  for (Queue& queue : thread_queues_) {
    if (queue.events.empty() || !is_chosen(queue.thread)) continue;
    heap.push_back({&queue});
    const std::size_t finished = ticks ? count_finished(queue, queue.events.size()) : queue.events.size();
    if (ticks && finished < queue.events.size()) ticks = std::min(*ticks, queue.events[finished].ticks);
  }
  const auto is_later = [](const Cursor& a, const Cursor& b) { return a.key() > b.key(); };
  std::make_heap(heap.begin(), heap.end(), is_later);
  while (!heap.empty()) {
    std::pop_heap(heap.begin(), heap.end(), is_later);
    Cursor& first = heap.back();
    const bool is_due = !ticks || first.key().first < *ticks;
    if (is_due) take(first.queue->thread, first.queue->events[first.next++]);
    if (is_due && first.next < first.queue->events.size()) {
      std::push_heap(heap.begin(), heap.end(), is_later);
    } else {
      drop_front(*first.queue, first.next);
      heap.pop_back();
    }
  }
}

}  // namespace t2s::etl
