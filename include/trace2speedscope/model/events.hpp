// What a trace says besides its samples: requests, collections, compilations and waits. Readers keep these only if
// Needs::events is set.
//
// An event has no stack. The stack of its thread at its time is in the timed tracks, which every transform keeps right.
// The lists are in the order of their starts after canonicalize(), and in no order before.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s {

enum class EventKind : std::uint8_t { gc, jit, pool, locks, exceptions, allocations, handle_waits, tasks, requests };

// A request to a server, or another start/stop activity of an EventSource. Its thread is the one that started it.
struct Request {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
  std::uint32_t name = 0;  // an id in Events::texts
  bool finished = true;    // false if it was still open at the end of the trace, or a window cut it
  bool nested = false;     // an activity inside another: the timeline shows it, and the table of requests does not
};

// An event of an EventSource.
struct Instant {
  ThreadId thread{};
  Nanos time = 0;
  std::uint32_t name = 0;  // an id in Events::texts
  std::vector<std::pair<std::string, std::string>> fields{};
};

enum class GcReason : std::uint8_t { small_allocation, large_allocation, induced, low_memory, other };

// A background collection lasts much longer than its pauses.
struct Collection {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
  std::uint32_t number = 0;  // the runtime's count in its process
  std::uint8_t generation = 0;
  GcReason reason = GcReason::other;
  bool background = false;
};

// The runtime has stopped all managed code of the thread's process, for a collection.
struct Pause {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
  std::uint32_t collection = 0;  // a Collection::number, or 0 if that began before the recording
};

// The allocation that the metric `alloc` has for this thread and time was on the large object heap.
struct LargeAllocation {
  ThreadId thread{};
  Nanos time = 0;
};

// One compilation may lie inside another of its thread.
struct Compilation {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
  std::uint32_t name = 0;  // the method, as an id in Events::texts
};

// A wait that had both its events. Those that never ended are only in the metric `contention`.
struct LockWait {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
  std::uint64_t lock = 0;      // tells the locks of a process apart; 0 before .NET 8
  std::int64_t owner_tid = 0;  // who held the lock at the start; 0 if the trace does not say
};

// A wait on a WaitHandle or in Monitor.Wait, which is also where a blocking wait for a task ends up.
struct HandleWait {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
};

// The thread pool of the thread's process has changed the number of threads that it aims for.
struct PoolAdjustment {
  enum class Reason : std::uint8_t {
    starvation,  // queued work made no progress
    blocking,    // a pool's thread waits for a task, or has stopped doing so
    other,
  };
  ThreadId thread{};
  Nanos time = 0;
  std::uint32_t threads = 0;
  Reason reason = Reason::other;
};

// .NET's sampler found the thread in managed code, where it cannot sleep. In native code it may run or wait.
struct ManagedTime {
  ThreadId thread{};
  Nanos start = 0;
  Nanos duration = 0;
};

struct Events {
  TextTable texts;
  std::vector<Request> requests;
  std::vector<Instant> instants;
  std::vector<Collection> collections;
  std::vector<Pause> pauses;
  std::vector<LargeAllocation> large_allocations;
  std::vector<Compilation> compilations;
  std::vector<LockWait> lock_waits;
  std::vector<HandleWait> handle_waits;
  std::vector<PoolAdjustment> pool_adjustments;
  std::vector<ManagedTime> managed_times;
  std::uint32_t recorded_kinds = 0;  // a bit for each EventKind
  // Whether the trace has the kinds of event that the metric `latency` is made from, even if it was not worked out.
  bool may_have_latency = false;

  // Having no event of a kind means that none happened only if the kind is known to have been recorded.
  void set_recorded(EventKind kind) { recorded_kinds |= 1U << static_cast<unsigned>(kind); }
  [[nodiscard]] bool recorded(EventKind kind) const { return (recorded_kinds >> static_cast<unsigned>(kind) & 1) != 0; }

  // Moves all events later. What would still be before time zero is cut off there.
  void shift(Nanos by);
  // The flags are by thread. Collections and the pool concern a whole process, and go by `of_kept_process`.
  void keep_threads(const std::vector<bool>& kept, const std::vector<bool>& of_kept_process);
  // The windows are sorted and disjoint. An event that crosses an edge is trimmed.
  void keep_windows(const std::vector<std::pair<Nanos, Nanos>>& windows);
  // The threads of `other` are numbered from `first_thread` here.
  void append(Events other, std::size_t first_thread);
  void sort();
  // Whether every event has a thread, a name and a time that can be.
  [[nodiscard]] bool is_sound(std::size_t thread_count) const;
};

}  // namespace t2s
