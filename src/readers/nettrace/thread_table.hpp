// From the thread field of a record to a thread of the model. Before version 6 that field is the system's thread id in
// the one traced process; in version 6 it is an index that thread blocks define.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/recent_map.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"
#include "trace_header.hpp"

namespace t2s::nettrace {

class ThreadTable {
 public:
  ThreadTable(StackSource& source, const TraceHeader& header)
      : tracker_(source), default_pid_(header.pid), indexed_(header.version >= 6) {}

  void read_block(ByteCursor content);

  ThreadId thread(std::uint64_t field) {
    return recent_.find_or_look_up(field, [&] { return look_up(field); });
  }
  ProcessId process(std::uint64_t field) { return tracker_.process(row_of(field).pid); }
  bool is_idle(ThreadId thread) { return indexed_ && tracker_[thread].tid == 0; }

  // After an exit, the next process created with that pid is another one.
  void note_exit(std::uint64_t field) { tracker_.end_process(row_of(field).pid); }
  void note_creation(std::uint64_t field);
  // Also names the process after the program in that line.
  void set_command_line(std::uint64_t field, std::string command_line);

 private:
  struct Row {
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid{};
    std::optional<std::uint32_t> name{};  // an id in names_
  };
  ThreadId look_up(std::uint64_t field);
  void forget_threads();
  Row row_of(std::uint64_t field);

  ThreadTracker tracker_;
  std::optional<std::int64_t> default_pid_;
  bool indexed_;
  PairMap<Row> rows_;
  TextTable names_;
  // These two are by field, and last until a row or a process changes.
  PairMap<ThreadId> known_;
  RecentMap<ThreadId> recent_;
};

}  // namespace t2s::nettrace
