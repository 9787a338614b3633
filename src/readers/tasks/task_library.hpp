// The events of TplEventSource, and the timers' events of FrameworkEventSource. Their layouts have not changed since
// .NET Framework 4.6, so they are read without their descriptions.
#pragma once

#include "task_event.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::tasks {

bool is_task_event(std::uint32_t id);
TaskEvent read_task_event(std::uint32_t id, ByteCursor payload);

bool is_timer_event(std::uint32_t id);
TaskEvent read_timer_event(std::uint32_t id, ByteCursor payload);

}  // namespace t2s::tasks
