#include "task_library.hpp"

#include "trace2speedscope/base/unicode.hpp"

namespace t2s::tasks {
namespace {

namespace task_event {
constexpr std::uint32_t scheduled = 7;
constexpr std::uint32_t started = 8;
constexpr std::uint32_t completed = 9;
constexpr std::uint32_t wait_begin = 10;
constexpr std::uint32_t wait_end = 11;
constexpr std::uint32_t continuation_scheduled = 12;
constexpr std::uint32_t continuation_complete = 13;
constexpr std::uint32_t operation_begin = 14;
constexpr std::uint32_t operation_end = 15;
constexpr std::uint32_t operation_relation = 16;
constexpr std::uint32_t work_begin = 17;
constexpr std::uint32_t work_end = 18;
constexpr std::uint32_t continuation_started = 19;
}  // namespace task_event

// Events 7 to 12 start with the ids of the current scheduler and task. All fields are u32.
namespace wait_layout {
constexpr std::size_t task = 8;
constexpr std::size_t behavior = 12;
constexpr std::size_t awaiter = 16;  // from version 3
}  // namespace wait_layout

// The others start with their task's id, apart from the end of work, which has only the kind.
namespace work_layout {
constexpr std::size_t kind = 4;
constexpr std::size_t operation_name = 4;
}  // namespace work_layout

constexpr std::uint32_t transfer_send = 150;
constexpr std::uint32_t transfer_receive = 151;
namespace transfer_layout {
constexpr std::size_t kind = 8;               // u32, after the u64 id
constexpr std::size_t info = 12;              // a string
constexpr std::size_t period_after_info = 8;  // u32, in milliseconds
}  // namespace transfer_layout

TaskEvent read_wait_begin(ByteCursor payload) {
  constexpr std::uint32_t synchronous = 1;
  const bool blocks = payload.at(wait_layout::behavior).u32() == synchronous;
  return {blocks ? TaskEvent::Kind::block_began : TaskEvent::Kind::await_began, payload.at(wait_layout::task).u32(),
          payload.left() > wait_layout::awaiter ? payload.at(wait_layout::awaiter).u32() : 0};
}

// The name says what kind of task was made: "Async: <Load>d__4", "Task.ContinueWith: Report", "Task.Delay" and so on.
TaskEvent::Kind kind_of_operation(std::string_view utf16_name) {
  static const std::string async_method = utf8_to_utf16("Async: ");
  static const std::string continuation = utf8_to_utf16("Task.ContinueWith");
  if (utf16_name.starts_with(async_method)) return TaskEvent::Kind::method_suspended;
  return utf16_name.starts_with(continuation) ? TaskEvent::Kind::continuation_created : TaskEvent::Kind::none;
}

}  // namespace

bool is_task_event(std::uint32_t id) {
  return id >= task_event::scheduled && id <= task_event::continuation_started && id != task_event::operation_relation;
}

TaskEvent read_task_event(std::uint32_t id, ByteCursor payload) {
  using Kind = TaskEvent::Kind;
  constexpr std::uint32_t execution_work = 2;
  const std::uint32_t first = ByteCursor(payload).u32();
  switch (id) {
    case task_event::scheduled: return {Kind::task_scheduled, payload.at(wait_layout::task).u32()};
    case task_event::started: return {Kind::task_started, payload.at(wait_layout::task).u32()};
    case task_event::completed: return {Kind::task_completed, payload.at(wait_layout::task).u32()};
    case task_event::wait_begin: return read_wait_begin(payload);
    case task_event::wait_end: return {Kind::wait_ended, payload.at(wait_layout::task).u32()};
    case task_event::continuation_scheduled: return {Kind::yielded, payload.at(wait_layout::task).u32()};
    case task_event::continuation_started: return {Kind::yield_resumed, first};
    case task_event::continuation_complete: return {Kind::continuation_returned, first};
    case task_event::operation_begin: return {kind_of_operation(payload.at(work_layout::operation_name).rest()), first};
    case task_event::operation_end: return {Kind::operation_ended, first};
    case task_event::work_begin:
      return {payload.at(work_layout::kind).u32() == execution_work ? Kind::step_began : Kind::none, first};
    case task_event::work_end: return {first == execution_work ? Kind::step_ended : Kind::none};
    default: return {};
  }
}

bool is_timer_event(std::uint32_t id) { return id == transfer_send || id == transfer_receive; }

TaskEvent read_timer_event(std::uint32_t id, ByteCursor payload) {
  constexpr std::uint32_t timer = 1;
  if (payload.at(transfer_layout::kind).u32() != timer) return {};
  const auto hash_code = static_cast<std::uint32_t>(ByteCursor(payload).u64());
  if (id == transfer_receive) return {TaskEvent::Kind::timer_fired, hash_code};
  ByteCursor rest = payload.at(transfer_layout::info);
  rest.utf16_units();
  // Older runtimes do not give the period.
  const bool repeats = rest.left() <= transfer_layout::period_after_info ||
                       static_cast<std::int32_t>(rest.at(transfer_layout::period_after_info).u32()) > 0;
  return {repeats ? TaskEvent::Kind::repeating_timer_set : TaskEvent::Kind::timer_set, hash_code};
}

}  // namespace t2s::tasks
