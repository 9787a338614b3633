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
  constexpr std::string_view extension = ".exe";
  const std::size_t ending = to_lower(command_line).find(extension);
  if (ending != npos && command_line.substr(1).starts_with(":\\")) {
    const std::string_view path = command_line.substr(0, ending + extension.size());
    if (!contains(path.substr(2), ":") && !contains(path, " -") && !contains(path, " /")) return path;
  }
  return take_word(command_line);
}

}  // namespace

void ThreadTable::read_block(ByteCursor content) {
  forget_threads();
  while (!content.at_end()) {
    ByteCursor items = content.take(content.u16());
    const std::uint64_t index = items.varint();
    Row row{default_pid_};
    for (bool known = true; known && !items.at_end();) {
      switch (items.u8()) {
        case name_item: row.name = names_.intern(read_text(items)); break;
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
  return indexed_ ? rows_[{field, 0}] : Row{default_pid_, static_cast<std::int64_t>(field)};
}

ThreadId ThreadTable::look_up(std::uint64_t field) {
  return known_.find_or_make({field, 0}, [&] {
    const Row row = row_of(field);
    const ThreadId id = tracker_.thread(row.pid, row.tid);
    if (row.name) tracker_[id].name = names_[*row.name];
    return id;
  });
}

void ThreadTable::forget_threads() {
  known_ = {};
  recent_.forget_all();
}

void ThreadTable::note_creation(std::uint64_t field) {
  const std::optional<std::int64_t> pid = row_of(field).pid;
  if (!tracker_.has_ended(pid)) return;
  tracker_.start_process(pid);
  forget_threads();
}

void ThreadTable::set_command_line(std::uint64_t field, std::string command_line) {
  Process& record = tracker_[process(field)];
  record.name = module_name_of(program_of(trim(command_line)));
  record.command_line = std::move(command_line);
}

}  // namespace t2s::nettrace
