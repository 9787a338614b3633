// From the thread field of a record to a thread of the model. Before version 6 that field is the system's thread id in
// the one traced process; in version 6 it is an index that thread blocks define.
#pragma once

#include <optional>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::nettrace {

class ThreadTable {
 public:
  explicit ThreadTable(StackSource& source) : source_(source) {}

  void set_default_pid(std::int64_t pid) { default_pid_ = pid; }
  void use_indexes() { indexed_ = true; }
  void read_block(ByteCursor content);

  ThreadId thread(std::uint64_t field) {
    return known_.find_or_make({field, 0}, [&] { return look_up(field); });
  }
  ProcessId process(std::uint64_t field) { return live_process(row_of(field).pid).id; }
  [[nodiscard]] bool is_idle(ThreadId thread) const { return indexed_ && source_.threads[index_of(thread)].tid == 0; }

  // After an exit, the next process created with that pid is another one.
  void note_exit(std::uint64_t field) { live_process(row_of(field).pid).exited = true; }
  void note_creation(std::uint64_t field);

 private:
  struct Row {
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;
    std::uint32_t name = 0;
  };
  struct LiveProcess {
    ProcessId id{};
    bool exited = false;
  };
  ThreadId look_up(std::uint64_t field);
  Row row_of(std::uint64_t field);
  LiveProcess& live_process(std::optional<std::int64_t> pid);

  StackSource& source_;
  std::optional<std::int64_t> default_pid_;
  bool indexed_ = false;
  PairMap<Row> rows_;
  TextTable names_;
  PairMap<LiveProcess> processes_;
  PairMap<ThreadId> threads_;
  PairMap<ThreadId> known_;  // by field, until a row or a process changes
};

// Sets the process's name and command line from the latter.
void describe_process(Process& process, std::string command_line);

}  // namespace t2s::nettrace
