// The frame for a function of JavaScript, or for one of the states that V8 writes in the place of a function.
#pragma once

#include <cstdint>
#include <string>

#include "trace2speedscope/model/frame_table.hpp"

namespace t2s::v8 {

struct CallFrame {
  std::string name;
  std::string url;
  // These count from 1, and 0 is unknown.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  // A heap profile gives only the id of a script that has been collected, and neither its file nor positions in it.
  bool has_script_id = false;
};

// FrameId::invalid for "(root)", which is no part of a stack.
FrameId script_frame(const CallFrame& call, FrameTable& frames);
// The same for Hermes, which has its own names for the root and the collector, and may end a name in
// "(url:line:column)".
FrameId hermes_frame(CallFrame call, FrameTable& frames);

}  // namespace t2s::v8
