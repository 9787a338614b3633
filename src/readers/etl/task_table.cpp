#include "task_table.hpp"

#include <utility>

#include "kernel_events.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::etl {
namespace {

// The field is a u32 zero, or else two pointers and a security id, whose second byte counts the u32 that end it.
void skip_user(ByteCursor& payload, std::size_t pointer_size) {
  constexpr std::size_t count_in_id = 1;
  constexpr std::size_t start_of_id = 8;
  if (ByteCursor(payload).u32() == 0) {
    payload.u32();
    return;
  }
  const std::size_t two_pointers = 2 * pointer_size;
  payload.skip(two_pointers);
  payload.skip(start_of_id + sizeof(std::uint32_t) * payload.at(count_in_id).u8());
}

// A process event has the name in the machine's code page, which the trace does not state. Windows writes a question
// mark, which no file name has, for a letter that the page lacks.
bool is_garbled(std::string_view name) { return contains(name, "?") || valid_utf8(name) != name; }

}  // namespace

TaskTable::TaskTable(StackSource& source) : tracker_(source) {
  set_owner_if_unknown(thread(idle_tid), idle_pid);
  tracker_.set_name_if_unknown(process(idle_pid), "Idle");
}

void TaskTable::read_process(const Event& event) {
  constexpr std::size_t session_and_exit_code = 2 * sizeof(std::uint32_t);
  ByteCursor payload = event.payload;
  payload.pointer(event.pointer_size);  // the kernel's key for the process
  const std::uint32_t pid = payload.u32();
  const std::uint32_t parent_pid = payload.u32();
  payload.skip(session_and_exit_code);
  if (event.version >= 3) payload.pointer(event.pointer_size);  // the page directory
  if (event.version >= 4) payload.u32();                        // flags
  const ProcessId id = event.id == process_start ? tracker_.start_process(pid) : process(pid);
  if (parent_pid != idle_pid) tracker_[id].parent_pid = parent_pid;
  skip_user(payload, event.pointer_size);
  const std::string_view name = module_name_of(payload.c_string());
  if (is_garbled(name)) {
    garbled_names_[id] = valid_utf8(name);
  } else {
    tracker_[id].name = name;
  }
  if (!payload.at_end()) tracker_[id].command_line = payload.utf16_string();
}

void TaskTable::read_thread(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint32_t pid = payload.u32();
  const std::uint32_t tid = payload.u32();
  if (tid == idle_tid) return;
  if (event.id == thread_start) recent_threads_.forget_all();
  const ThreadId id = event.id == thread_start ? tracker_.start_thread({}, tid) : thread(tid);
  set_owner_if_unknown(id, pid);
  // Seven pointers, a u32 tag and four bytes of priorities follow, and from Windows 10 on the thread's name.
  const std::size_t before_name = 7 * std::size_t{event.pointer_size} + 2 * sizeof(std::uint32_t);
  if (payload.left() <= before_name) return;
  if (std::string name = payload.skip(before_name).utf16_string(); !name.empty()) tracker_[id].name = std::move(name);
}

void TaskTable::read_thread_name(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint32_t pid = payload.u32();
  const ThreadId id = thread(payload.u32());
  set_owner_if_unknown(id, pid);
  tracker_[id].name = payload.utf16_string();
}

void TaskTable::finish() {
  for (const auto& [id, name] : garbled_names_) tracker_.set_name_if_unknown(id, name);
}

}  // namespace t2s::etl
