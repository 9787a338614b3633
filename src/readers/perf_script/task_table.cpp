#include "task_table.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {

ThreadId TaskTable::thread_of(const Header& header) {
  constexpr std::uint64_t no_ids = UINT64_MAX - 1;
  const PairKey key =
      header.tid ? PairKey{static_cast<std::uint64_t>(header.pid.value_or(-1)), static_cast<std::uint64_t>(*header.tid)}
                 : PairKey{no_ids, names_of_idless_.intern(header.comm)};
  const ThreadId id = threads_.find_or_make(key, [&] {
    pids_.push_back(header.pid);
    return source_.add_thread({ProcessId{}, header.tid == -1 ? std::nullopt : header.tid, {}});
  });
  std::string& name = source_.threads[index_of(id)].name;
  // ":1234" stands for a name that perf does not know yet.
  if (name != header.comm && !(header.comm.starts_with(':') && parse_integer<std::int64_t>(header.comm.substr(1)))) {
    name = header.comm;
  }
  return id;
}

void TaskTable::read_side_record(std::string_view record) {
  std::string_view name;
  std::string_view ids;
  char separator = ':';
  if (remove_prefix(record, "PERF_RECORD_FORK(")) {
    ids = take_until(record, ')');
  } else if (remove_prefix(record, "PERF_RECORD_COMM")) {
    take_until(record, ':');
    name = trim_front(record.substr(0, record.rfind(':')));
    ids = record.substr(record.rfind(':') + 1);
    separator = '/';
  }
  const auto pid = parse_integer<std::int64_t>(take_until(ids, separator));
  const auto tid = parse_integer<std::int64_t>(ids);
  if (!pid || !tid) return;
  recorded_pids_[*tid] = *pid;
  if (*pid == *tid && !name.empty()) recorded_names_[*pid] = name;
}

void TaskTable::finish() {
  std::map<std::optional<std::int64_t>, ProcessId> processes;
  for (std::size_t id = 0; id < source_.threads.size(); ++id) {
    Thread& thread = source_.threads[id];
    std::optional<std::int64_t> pid = pids_[id];
    if (const auto recorded = recorded_pids_.find(thread.tid.value_or(-1)); !pid && recorded != recorded_pids_.end()) {
      pid = recorded->second;
    }
    if (!processes.contains(pid)) processes[pid] = source_.add_process({pid, pid ? recorded_names_[*pid] : "", {}});
    thread.process = processes[pid];
    // A new thread starts with its process's name, so the first one seen is the next best to the main one.
    std::string& name = source_.processes[index_of(thread.process)].name;
    if (pid && !thread.name.empty() && (name.empty() || thread.tid == pid)) name = thread.name;
  }
}

}  // namespace t2s::perf
