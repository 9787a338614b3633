// What the system knows of a recording and the runtime does not write. base/recorder_notes.hpp has the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::record {

struct ThreadNote {
  std::int64_t tid = 0;
  std::string name;
  Nanos cpu_time = 0;
};

struct Notes {
  std::vector<std::string> event_kinds;
  std::string name;
  std::string application;
  std::optional<std::int64_t> parent_pid;
  std::optional<Nanos> cpu_time;
  std::vector<ThreadNote> threads;
};

// The blocks that hold the notes, for that offset of a trace and with that time stamp. Their size is a multiple of four
// bytes, so that the padding of whatever follows them stays right.
std::string note_blocks(const Notes& notes, std::uint64_t offset, std::uint64_t ticks);

}  // namespace t2s::record
