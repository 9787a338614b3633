#include "task_table.hpp"

#include "kernel_events.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::etl {
namespace {

void skip_user_id(ByteCursor& payload, std::size_t pointer_size) {
  if (ByteCursor(payload).u32() == 0) {
    payload.skip(4);
    return;
  }
  payload.skip(2 * pointer_size);
  payload.skip(8 + std::size_t{4} * payload.at(1).u8());
}

}  // namespace

TaskTable::TaskTable(StackSource& source) : source_(source), unknown_(source.add_process({})) {
  // Every CPU's idle thread has the id 0.
  settle_owner(thread(0), 0);
  suggest_name(process(0), "Idle");
}

ProcessId TaskTable::process(std::uint32_t pid) {
  return processes_.find_or_make({pid, 0}, [&] { return source_.add_process({pid, {}, {}}); });
}

void TaskTable::settle_owner(ThreadId thread, std::uint32_t pid) {
  if (source_.threads[index_of(thread)].process != unknown_ || pid == UINT32_MAX) return;
  const ProcessId owner = process(pid);
  source_.threads[index_of(thread)].process = owner;
}

void TaskTable::suggest_name(ProcessId process, std::string_view name) {
  std::string& known = source_.processes[index_of(process)].name;
  if (known.empty()) known = name;
}

void TaskTable::read_process(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint32_t pid = payload.skip(event.pointer_size).u32();
  payload.skip(12U + (event.version >= 3 ? event.pointer_size : 0U) + (event.version >= 4 ? 4U : 0U));
  if (event.id == process_start) processes_[{pid, 0}] = source_.add_process({pid, {}, {}});
  skip_user_id(payload, event.pointer_size);
  const ProcessId id = process(pid);
  Process& record = source_.processes[index_of(id)];
  record.name = module_name_of(payload.c_string());
  if (!payload.at_end()) record.command_line = payload.utf16_string();
}

void TaskTable::read_thread(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint32_t pid = payload.u32();
  const std::uint32_t tid = payload.u32();
  if (tid == 0) return;
  if (event.id == thread_start) threads_[{tid, 0}] = source_.add_thread({unknown_, tid, {}});
  const ThreadId id = thread(tid);
  settle_owner(id, pid);
  const std::size_t before_name = 7 * std::size_t{event.pointer_size} + 8;
  if (payload.left() <= before_name) return;
  if (std::string name = payload.skip(before_name).utf16_string(); !name.empty()) {
    source_.threads[index_of(id)].name = std::move(name);
  }
}

void TaskTable::read_thread_name(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint32_t pid = payload.u32();
  const ThreadId id = thread(payload.u32());
  settle_owner(id, pid);
  source_.threads[index_of(id)].name = payload.utf16_string();
}

}  // namespace t2s::etl
