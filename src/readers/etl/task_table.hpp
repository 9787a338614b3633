// Processes and threads. Windows reuses both kinds of id: each start event opens a new record, and the id means that
// record until the next start.
#pragma once

#include <vector>

#include "event.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::etl {

class TaskTable {
 public:
  explicit TaskTable(StackSource& source);

  void read_process(const Event& event);
  void read_thread(const Event& event);
  void read_thread_name(const Event& event);

  ProcessId process(std::uint32_t pid);
  // Samples can come before anything says whose thread this is. Until then its process is a nameless one.
  ThreadId thread(std::uint32_t tid) {
    return threads_.find_or_make({tid, 0}, [&] { return source_.add_thread({unknown_, tid, {}}); });
  }
  void settle_owner(ThreadId thread, std::uint32_t pid);
  // For a process that no event names.
  void suggest_name(ProcessId process, std::string_view name);

 private:
  StackSource& source_;
  ProcessId unknown_;
  PairMap<ProcessId> processes_;
  PairMap<ThreadId> threads_;
};

}  // namespace t2s::etl
