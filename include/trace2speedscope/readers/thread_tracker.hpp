// From the system's process and thread ids to the processes and threads of the model.
//
// Systems reuse their ids, so each process and thread has a lifetime. An id stands for the record that its latest start
// opened, and an id that was never seen to start gets a record when it is first looked up.
//
// A trace may leave out either id. All threads that are looked up without a pid are known by their tid alone, and
// belong to one nameless process until set_owner_if_unknown() moves them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

class ThreadTracker {
 public:
  using SystemId = std::optional<std::int64_t>;

  explicit ThreadTracker(StackSource& source) : source_(source) {}

  ProcessId process(SystemId pid) { return lifetime_of(pid).id; }
  // Opens a new process, whose threads are new too.
  ProcessId start_process(SystemId pid);
  // Events may still arrive for a process that has ended, so its id keeps standing for it until the next start.
  void end_process(SystemId pid) { lifetime_of(pid).ended = true; }
  bool has_ended(SystemId pid) { return lifetime_of(pid).ended; }

  // Readers call this for each sample, and it costs one look-up.
  ThreadId thread(SystemId pid, SystemId tid) {
    const std::optional<ThreadId> known = threads_[key_of(pid, tid)];
    return known ? *known : start_thread(pid, tid);
  }
  ThreadId start_thread(SystemId pid, SystemId tid);
  // The thread that these ids stand for, if one was ever looked up or started.
  std::optional<ThreadId> find_thread(SystemId pid, SystemId tid) { return threads_[key_of(pid, tid)]; }

  void set_owner_if_unknown(ThreadId thread, std::int64_t pid);
  void set_name_if_unknown(ProcessId process, std::string_view name);

  // These references last until the next process or thread is added.
  Process& operator[](ProcessId process) { return source_.processes[index_of(process)]; }
  Thread& operator[](ThreadId thread) { return source_.threads[index_of(thread)]; }

 private:
  struct Lifetime {
    ProcessId id{};
    bool ended = false;
    std::vector<PairKey> threads{};  // those that were looked up with this pid
  };
  static PairKey key_of(SystemId pid, SystemId tid = {}) {
    return {static_cast<std::uint64_t>(pid.value_or(-1)), static_cast<std::uint64_t>(tid.value_or(-1))};
  }
  Lifetime& lifetime_of(SystemId pid) {
    return processes_.find_or_make(key_of(pid), [&] { return Lifetime{source_.add_process({pid, {}, {}})}; });
  }

  StackSource& source_;
  PairMap<Lifetime> processes_;
  PairMap<std::optional<ThreadId>> threads_;
};

}  // namespace t2s
