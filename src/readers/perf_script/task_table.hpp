// A thread is its ids. Its name changes at exec and on request, and the last one stands.
#pragma once

#include <map>

#include "lines.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::perf {

class TaskTable {
 public:
  explicit TaskTable(StackSource& source) : source_(source) {}

  ThreadId thread_of(const Header& header);
  // COMM and FORK records give pids where the samples have only tids.
  void read_side_record(std::string_view record);
  // Gathers the threads into processes, each named after its main thread.
  void finish();

 private:
  StackSource& source_;
  PairMap<ThreadId> threads_;
  TextTable names_of_idless_;
  std::vector<std::optional<std::int64_t>> pids_;  // by thread
  std::map<std::int64_t, std::int64_t> recorded_pids_;
  std::map<std::int64_t, std::string> recorded_names_;
};

}  // namespace t2s::perf
