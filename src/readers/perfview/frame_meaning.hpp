// PerfView keeps all that it knows of a sample in the names of frames: its process and thread, what the thread was
// doing, and that the stack is broken.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace2speedscope/model/frame_table.hpp"

namespace t2s::perfview {

enum class Role : std::uint8_t {
  code,        // "module!function", and BROKEN
  label,       // any other text, such as the name of an event or a file
  nothing,     // a frame that only arranges the tree, such as ROOT
  process,     // "Process64 app (12) Args: ..."
  thread,      // "Thread (34) CPU=56ms (name)"
  running,     // CPU_TIME
  unmanaged,   // UNMANAGED_CODE_TIME, which may be running or waiting
  waiting,     // BLOCKED_TIME and its like
  allocation,  // "Type System.String"
};

struct FrameMeaning {
  Role role = Role::nothing;
  FrameId frame = FrameId::invalid;  // if it stays in the stack
  // Of a process or a thread. The name is a part of the frame's.
  std::optional<std::int64_t> id{};
  std::string_view name{};
  bool tells_cpu_time = false;
};

FrameMeaning meaning_of(std::string_view name, FrameTable& frames);

}  // namespace t2s::perfview
