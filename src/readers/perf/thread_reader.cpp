#include "thread_reader.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// perf prints ":1234" for a name that it does not know yet.
bool is_placeholder(std::string_view name) {
  return name.starts_with(':') && parse_integer<std::int64_t>(name.substr(1));
}

}  // namespace

ThreadId ThreadReader::thread_of(const Header& header) {
  // A task that is about to end has the tid -1.
  if (header.tid) return tracker_.thread(header.pid, header.tid == -1 ? std::nullopt : header.tid);
  const std::uint32_t index = names_without_ids_.intern(header.comm);
  if (index == threads_without_ids_.size()) threads_without_ids_.push_back(tracker_.start_thread({}, {}));
  return threads_without_ids_[index];
}

ThreadId ThreadReader::thread_of_sample(const Header& header) {
  const ThreadId id = thread_of(header);
  std::string& name = tracker_[id].name;
  if (name != header.comm && !is_placeholder(header.comm)) name = header.comm;
  return id;
}

ThreadId ThreadReader::thread_of_side_record(const Header& header) {
  const ThreadId id = thread_of(header);
  if (index_of(id) >= names_in_side_records_.size()) names_in_side_records_.resize(source_.threads.size());
  if (!is_placeholder(header.comm)) names_in_side_records_[index_of(id)] = header.comm;
  return id;
}

void ThreadReader::add_exit(TaskIds task) {
  exited_tids_.insert(task.tid);
  set_recorded_owner(task.tid);
}

void ThreadReader::add_name(TaskIds task, std::string_view name) {
  recorded_pids_[task.tid] = task.pid;
  if (task.pid == task.tid && !name.empty()) tracker_[tracker_.process(task.pid)].name = name;
}

void ThreadReader::add_fork(TaskIds task, std::optional<std::int64_t> parent_pid) {
  const auto [pid, tid] = task;
  if (exited_tids_.erase(tid) > 0) {
    set_recorded_owner(tid);
    if (pid == tid) tracker_.start_process(pid);
    // The samples know the thread by both ids or by its tid alone, as -F has it.
    if (tracker_.find_thread(pid, tid)) tracker_.start_thread(pid, tid);
    if (tracker_.find_thread({}, tid)) tracker_.start_thread({}, tid);
  }
  recorded_pids_[tid] = pid;
  if (parent_pid && parent_pid != pid) tracker_[tracker_.process(pid)].parent_pid = parent_pid;
}

void ThreadReader::set_recorded_owner(std::int64_t tid) {
  const auto recorded = recorded_pids_.find(tid);
  const std::optional<ThreadId> thread = tracker_.find_thread({}, tid);
  if (thread && recorded != recorded_pids_.end()) tracker_.set_owner_if_unknown(*thread, recorded->second);
}

void ThreadReader::name_processes() {
  for (const Thread& thread : source_.threads) {
    Process& process = tracker_[thread.process];
    // A new thread starts with its process's name, so the first one seen is the next best to the main one.
    if (process.pid && !thread.name.empty() && (process.name.empty() || thread.tid == process.pid)) {
      process.name = thread.name;
    }
  }
}

void ThreadReader::finish() {
  for (const auto& [tid, pid] : recorded_pids_) set_recorded_owner(tid);
  name_processes();
  for (std::size_t id = 0; id < names_in_side_records_.size(); ++id) {
    Thread& thread = source_.threads[id];
    if (thread.name.empty()) thread.name = names_in_side_records_[id];
    if (tracker_[thread.process].pid) tracker_.set_name_if_unknown(thread.process, thread.name);
  }
}

}  // namespace t2s::perf
