#include "script_events.hpp"

#include <utility>

namespace t2s::etl {
namespace {

enum ScriptEvent : std::uint8_t {
  function_at_start = 5,
  function_at_end = 6,
  function_load = 9,
  function_unload = 10,
  script_at_start = 39,
  script_at_end = 40,
  script_load = 41,
  script_unload = 42,
};

// The payload starts with two pointers: the context's id and the code's address. These offsets count from their end.
namespace function_layout {
constexpr std::size_t size = 0;        // u64
constexpr std::size_t source_id = 16;  // u64
constexpr std::size_t line = 24;       // u32
constexpr std::size_t column = 28;     // u32
constexpr std::size_t name = 32;       // a string
}  // namespace function_layout

}  // namespace

bool ScriptEvents::wants(std::uint16_t id) {
  return id == function_at_start || id == function_at_end || id == function_load || id == function_unload ||
         id == script_at_start || id == script_at_end || id == script_load || id == script_unload;
}

bool ScriptEvents::read(const Event& event, ProcessId process, Nanos time) {
  switch (event.id) {
    case function_at_start: read_function(event, process, CodeChange::present_at_start()); break;
    case function_at_end: read_function(event, process, CodeChange::present_at_end()); break;
    case function_load: read_function(event, process, CodeChange::load(time)); break;
    case function_unload: read_function(event, process, CodeChange::unload(time)); break;
    default: read_script(event, process);
  }
  return event.id == function_load || event.id == function_unload;
}

void ScriptEvents::read_function(const Event& event, ProcessId process, CodeChange change) {
  ByteCursor fields = event.payload;
  const std::uint64_t context = fields.pointer(event.pointer_size);
  const std::uint64_t start = fields.pointer(event.pointer_size);
  std::string name = fields.at(function_layout::name).utf16_string();
  functions_.push_back({.script = {process, context, fields.at(function_layout::source_id).u64()},
                        .range = {start, fields.at(function_layout::size).u64(), change},
                        .line = fields.at(function_layout::line).u32(),
                        .column = fields.at(function_layout::column).u32(),
                        .name = name.empty() ? "(anonymous)" : std::move(name)});
}

void ScriptEvents::read_script(const Event& event, ProcessId process) {
  ByteCursor fields = event.payload;
  const std::uint64_t source = fields.u64();
  const std::uint64_t context = fields.pointer(event.pointer_size);
  fields.u32();  // flags
  urls_[{process, context, source}] = fields.utf16_string();
}

void ScriptEvents::add_functions_to(CodeMap& code) const {
  for (const Function& function : functions_) {
    Frame frame{.name = function.name, .kind = FrameKind::jit, .first_line = function.line, .column = function.column};
    if (const auto url = urls_.find(function.script); url != urls_.end()) frame.file = url->second;
    code.add_function(std::get<ProcessId>(function.script), function.range, frame);
  }
}

}  // namespace t2s::etl
