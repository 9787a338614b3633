#include "trace2speedscope/readers/thread_tracker.hpp"

#include <string>

namespace t2s {

ProcessId ThreadTracker::start_process(SystemId pid) {
  Lifetime& lifetime = processes_[key_of(pid)];
  for (const PairKey thread : lifetime.threads) threads_[thread].reset();
  lifetime = {source_.add_process({pid, {}, {}})};
  return lifetime.id;
}

ThreadId ThreadTracker::start_thread(SystemId pid, SystemId tid) {
  Lifetime& owner = lifetime_of(pid);
  const ThreadId id = source_.add_thread({owner.id, tid, {}});
  std::optional<ThreadId>& known = threads_[key_of(pid, tid)];
  if (!known) owner.threads.push_back(key_of(pid, tid));
  known = id;
  return id;
}

void ThreadTracker::set_owner_if_unknown(ThreadId thread, std::int64_t pid) {
  Thread& record = (*this)[thread];
  const bool has_owner = (*this)[record.process].pid.has_value();
  if (!has_owner) record.process = process(pid);
}

void ThreadTracker::set_name_if_unknown(ProcessId process, std::string_view name) {
  std::string& known = (*this)[process].name;
  if (known.empty()) known = name;
}

}  // namespace t2s
