// What headers and side records say of threads. A thread is known by its ids. Its name changes at exec and on request,
// and the name in its last sample stands.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "header.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s::perf {

class ThreadReader {
 public:
  explicit ThreadReader(StackSource& source) : source_(source), tracker_(source) {}

  ThreadId thread_of_sample(const Header& header);
  // This names only a thread that never has a sample.
  ThreadId thread_of_side_record(const Header& header);
  // COMM and FORK records give pids where the samples have only tids. A FORK after an EXIT reuses an id.
  void add_fork(TaskIds task, std::optional<std::int64_t> parent_pid);
  void add_exit(TaskIds task);
  void add_name(TaskIds task, std::string_view name);
  // Names each process after its main thread.
  void finish();

 private:
  ThreadId thread_of(const Header& header);
  void set_recorded_owner(std::int64_t tid);
  void name_processes();

  StackSource& source_;
  ThreadTracker tracker_;
  // Text that has no tids has one thread for each name.
  TextTable names_without_ids_;
  std::vector<ThreadId> threads_without_ids_;
  std::map<std::int64_t, std::int64_t> recorded_pids_;  // by tid
  std::set<std::int64_t> exited_tids_;
  std::vector<std::string> names_in_side_records_;  // by thread
};

}  // namespace t2s::perf
