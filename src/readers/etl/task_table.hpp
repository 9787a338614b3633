// Reads the kernel's events about processes and threads.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "event.hpp"
#include "trace2speedscope/base/recent_map.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s::etl {

class TaskTable {
 public:
  explicit TaskTable(StackSource& source);

  void read_process(const Event& event);
  void read_thread(const Event& event);
  void read_thread_name(const Event& event);
  // The name of a program's image serves for its process, unless an event gives a sound name.
  void note_program(ProcessId process, std::string_view name) { tracker_.set_name_if_unknown(process, name); }
  void finish();

  ProcessId process(std::uint32_t pid) { return tracker_.process(pid); }
  // A sample has no pid, and can come before anything says whose thread this is.
  ThreadId thread(std::uint32_t tid) {
    return recent_threads_.find_or_look_up(tid, [&] { return tracker_.thread({}, tid); });
  }
  void set_owner_if_unknown(ThreadId thread, std::uint32_t pid) {
    constexpr std::uint32_t no_pid = UINT32_MAX;
    if (pid != no_pid) tracker_.set_owner_if_unknown(thread, pid);
  }

 private:
  ThreadTracker tracker_;
  RecentMap<ThreadId> recent_threads_;
  std::map<ProcessId, std::string> garbled_names_;
};

}  // namespace t2s::etl
