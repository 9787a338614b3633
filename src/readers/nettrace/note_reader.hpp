// Reads what `record` added to a trace, which base/recorder_notes.hpp describes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::nettrace {

class NoteReader {
 public:
  explicit NoteReader(StackSource& source) : source_(source) {}

  void read(std::uint32_t event_id, ByteCursor payload, ProcessId process);
  // Events may follow the notes, so these are applied at the end. A thread that gave no event is left out.
  void finish();

 private:
  StackSource& source_;
  std::string event_words_;
  std::map<ProcessId, Process> processes_;
  std::map<std::pair<ProcessId, std::int64_t>, Thread> threads_;
};

}  // namespace t2s::nettrace
