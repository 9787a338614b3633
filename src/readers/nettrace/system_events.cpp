#include "system_events.hpp"

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/symbol_names.hpp"

namespace t2s::nettrace {
namespace {

enum SystemEvent : std::uint8_t { existing_process, created_process, exited_process, mapping, symbol };

// Ends are inclusive.
CodeRange read_range(ByteCursor& payload, Sighting sighting) {
  const std::uint64_t start = payload.varint();
  const std::uint64_t end = payload.varint();
  // Kernel symbols that were read without privilege span every address, and name nothing.
  const bool usable = start != 0 && end >= start;
  return {start, usable ? end - start + 1 : 0, sighting};
}

}  // namespace

bool SystemEvents::read(std::uint32_t event_id, const Record& record, Nanos time) {
  ByteCursor payload = record.payload;
  if (event_id == created_process) threads_.note_creation(record.thread);
  const ProcessId process = threads_.process(record.thread);
  switch (event_id) {
    case existing_process:
    case created_process:
      payload.varint();
      source_.processes[index_of(process)].name = read_short_text(payload);
      break;
    case exited_process: threads_.note_exit(record.thread); break;
    case mapping: read_mapping(payload, process, time); break;
    case symbol: read_symbol(payload, process); break;
    default: break;
  }
  return event_id == mapping;
}

void SystemEvents::read_mapping(ByteCursor payload, ProcessId process, Nanos time) {
  const std::uint64_t id = payload.varint();
  const CodeRange range = read_range(payload, Sighting::loaded(time));
  payload.varint();
  const std::string_view path = read_short_text(payload);
  Mapping added{std::string(module_name_of(path)),
                is_kernel_address(range.start) ? FrameKind::kernel : FrameKind::native, range.sighting};
  if (path.starts_with("/memfd:doublemapper")) added = {"jit", FrameKind::jit, range.sighting};
  added.path = path;
  // As a function with no name, so that a later mapping also hides the symbols of the one that it replaces.
  code_.add_function(process, range, {added.module + "!?", {}, added.module, added.kind});
  mappings_[{index_of(process), id}] = added;
}

void SystemEvents::read_symbol(ByteCursor payload, ProcessId process) {
  payload.varint();
  const Mapping& owner = mappings_[{index_of(process), payload.varint()}];
  const CodeRange range = read_range(payload, owner.sighting);
  const std::string_view text = read_short_text(payload);
  if (const auto managed = parse_dotnet_map_name(text, owner.path)) {
    code_.add_function(process, range, managed->frame(FrameKind::managed));
  } else if (!text.empty()) {
    code_.add_function(process, range, {demangle(without_jit_variant(text)), {}, owner.module, owner.kind});
  }
}

}  // namespace t2s::nettrace
