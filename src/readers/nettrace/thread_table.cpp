#include "thread_table.hpp"

#include <utility>

#include "records.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::nettrace {
namespace {

enum ThreadItem : std::uint8_t { name_item = 1, pid_item = 2, tid_item = 3, key_value_item = 4 };

std::string_view program_of(std::string_view command_line) {
  if (remove_prefix(command_line, "\"")) return take_until(command_line, '"');
  // Windows leaves "C:\Program Files\app.exe" unquoted at times. An option or a second path is no part of it.
  const std::size_t ending = to_lower(command_line).find(".exe");
  if (ending != npos && command_line.substr(1).starts_with(":\\")) {
    const std::string_view path = command_line.substr(0, ending + 4);
    if (!contains(path.substr(2), ":") && !contains(path, " -") && !contains(path, " /")) return path;
  }
  return take_word(command_line);
}

}  // namespace

void ThreadTable::read_block(ByteCursor content) {
  known_ = {};
  while (!content.at_end()) {
    ByteCursor items = content.take(content.u16());
    const std::uint64_t index = items.varint();
    Row row{default_pid_, std::nullopt, 0};
    for (bool known = true; known && !items.at_end();) {
      switch (items.u8()) {
        case name_item: row.name = names_.intern(read_text(items)) + 1; break;
        case pid_item: row.pid = static_cast<std::int64_t>(items.varint()); break;
        case tid_item: row.tid = static_cast<std::int64_t>(items.varint()); break;
        case key_value_item:
          read_text(items);
          read_text(items);
          break;
        default: known = false;
      }
    }
    rows_[{index, 0}] = row;
  }
}

ThreadTable::Row ThreadTable::row_of(std::uint64_t field) {
  return indexed_ ? rows_[{field, 0}] : Row{default_pid_, static_cast<std::int64_t>(field), 0};
}

ThreadTable::LiveProcess& ThreadTable::live_process(std::optional<std::int64_t> pid) {
  return processes_.find_or_make({static_cast<std::uint64_t>(pid.value_or(-1)), 0}, [&] {
    return LiveProcess{source_.add_process({pid, {}, {}}), false};
  });
}

ThreadId ThreadTable::look_up(std::uint64_t field) {
  const Row row = row_of(field);
  const ProcessId owner = live_process(row.pid).id;
  const ThreadId id = threads_.find_or_make({index_of(owner), static_cast<std::uint64_t>(row.tid.value_or(-1))}, [&] {
    return source_.add_thread({owner, row.tid, {}});
  });
  if (row.name != 0) source_.threads[index_of(id)].name = names_[row.name - 1];
  return id;
}

void ThreadTable::note_creation(std::uint64_t field) {
  const std::optional<std::int64_t> pid = row_of(field).pid;
  LiveProcess& live = live_process(pid);
  if (!live.exited) return;
  live = {source_.add_process({pid, {}, {}}), false};
  known_ = {};
}

void describe_process(Process& process, std::string command_line) {
  process.name = module_name_of(program_of(trim(command_line)));
  process.command_line = std::move(command_line);
}

}  // namespace t2s::nettrace
