#include "note_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/recorder_notes.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::nettrace {
namespace {

std::optional<std::int64_t> read_note_number(ByteCursor& fields) {
  const auto number = static_cast<std::int64_t>(fields.u64());
  if (number >= limits::magnitude) fields.fail("a note of the recorder has an impossible number");
  return number < 0 ? std::nullopt : std::optional(number);
}

// Waits on handles have had events since .NET 9.
bool logs_handle_waits(std::string_view runtime) {
  return remove_prefix(runtime, ".NET ") && parse_integer<unsigned>(take_until(runtime, '.')).value_or(0) >= 9;
}

void mark_recorded(std::string_view word, StackSource& source) {
  constexpr std::array<std::pair<std::string_view, EventKind>, 9> kinds{{{"gc", EventKind::gc},
                                                                         {"jit", EventKind::jit},
                                                                         {"pool", EventKind::pool},
                                                                         {"pool", EventKind::handle_waits},
                                                                         {"locks", EventKind::locks},
                                                                         {"exceptions", EventKind::exceptions},
                                                                         {"alloc", EventKind::allocations},
                                                                         {"async", EventKind::tasks},
                                                                         {"async", EventKind::requests}}};
  for (const auto& [name, kind] : kinds) {
    if (name != word) continue;
    if (kind != EventKind::handle_waits || logs_handle_waits(source.about.runtime)) source.events.set_recorded(kind);
    std::vector<std::string>& listed = source.about.recorded_events;
    if (std::find(listed.begin(), listed.end(), name) == listed.end()) listed.emplace_back(name);
  }
}

}  // namespace

void NoteReader::read(std::uint32_t event_id, ByteCursor payload, ProcessId process) {
  if (event_id == recorder_notes::recording_event) {
    event_words_ = payload.utf16_string();
  } else if (event_id == recorder_notes::process_event) {
    Process noted;
    noted.name = payload.utf16_string();
    noted.application = payload.utf16_string();
    noted.parent_pid = read_note_number(payload);
    noted.cpu_time = read_note_number(payload);
    processes_[process] = std::move(noted);
  } else if (event_id == recorder_notes::thread_event) {
    const std::int64_t tid = read_note_number(payload).value_or(-1);
    Thread noted;
    noted.name = payload.utf16_string();
    noted.cpu_time = read_note_number(payload);
    threads_[{process, tid}] = std::move(noted);
  }
}

void NoteReader::finish() {
  for (std::string_view rest = event_words_; !rest.empty();) mark_recorded(take_until(rest, ','), source_);
  for (auto& [id, noted] : processes_) {
    Process& process = source_.processes[index_of(id)];
    if (process.name.empty()) process.name = std::move(noted.name);
    process.application = std::move(noted.application);
    process.parent_pid = noted.parent_pid;
    process.cpu_time = noted.cpu_time;
  }
  for (Thread& thread : source_.threads) {
    const auto noted = thread.tid ? threads_.find({thread.process, *thread.tid}) : threads_.end();
    if (noted == threads_.end()) continue;
    thread.name = noted->second.name;
    thread.cpu_time = noted->second.cpu_time;
  }
}

}  // namespace t2s::nettrace
