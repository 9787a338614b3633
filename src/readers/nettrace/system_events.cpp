#include "system_events.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "thread_start.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/dotnet_map_names.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"

namespace t2s::nettrace {
namespace {

enum SystemEvent : std::uint8_t {
  existing_process,
  created_process,
  exited_process,
  mapping,
  symbol,
  mapping_metadata
};

// The end that the trace gives is the range's last byte.
CodeRange read_range(ByteCursor& payload, CodeChange change) {
  const std::uint64_t start = payload.varint();
  const std::uint64_t end = payload.varint();
  // Kernel symbols that were read without privilege span every address, and name nothing.
  const bool usable = start != 0 && end >= start;
  return {start, usable ? end - start + 1 : 0, change};
}

CodeModule module_at(std::string_view path, std::uint64_t start) {
  if (path.starts_with("/memfd:doublemapper")) return {"jit", FrameKind::jit, std::string(path)};
  const FrameKind kind = is_kernel_address(start) ? FrameKind::kernel : FrameKind::native;
  // Memory with no file behind it has no path, or the one that the kernel makes up.
  if (path.empty() || path == "//anon") return {"?", kind};
  return {std::string(module_name_of(path)), kind, std::string(path)};
}

}  // namespace

bool SystemEvents::read(std::uint32_t event_id, const Record& record, Nanos time) {
  ByteCursor payload = record.payload;
  if (event_id == created_process) threads_.note_creation(record.thread);
  const ProcessId process = threads_.process(record.thread);
  switch (event_id) {
    case existing_process:
    case created_process:
      payload.varint();  // the pid inside its namespace
      source_.processes[index_of(process)].name = read_short_text(payload);
      break;
    case exited_process: threads_.note_exit(record.thread); break;
    case mapping: read_mapping(payload, process, time); break;
    case symbol: read_symbol(payload, process); break;
    case mapping_metadata: read_mapping_metadata(payload); break;
    default: break;
  }
  return event_id == mapping;
}

void SystemEvents::read_mapping(ByteCursor payload, ProcessId process, Nanos time) {
  const std::uint64_t id = payload.varint();
  const CodeRange range = read_range(payload, CodeChange::load(time));
  const std::uint64_t file_offset = payload.varint();
  CodeModule module = module_at(read_short_text(payload), range.start);
  module.file_offset = file_offset;
  const std::uint64_t metadata_id = payload.at_end() ? 0 : payload.varint();
  if (metadata_id != 0) module.build_id = build_ids_[{metadata_id, 0}];
  // The trace says nothing of its machine, so only a build id can find a file.
  module.is_elf = module.kind == FrameKind::native && !module.build_id.empty();
  module.shows_inlined_calls = options_.needs.readable;
  module.wants_lines = unnamed_.code.wants_lines();
  if (module.kind != FrameKind::kernel) pids_with_user_code_.insert(source_.processes[index_of(process)].pid);
  mappings_[{index_of(process), id}] = {module, range.change, range.start};
  unnamed_.code.add_mapping(process, range, std::move(module));
}

void SystemEvents::read_mapping_metadata(ByteCursor payload) {
  const std::uint64_t id = payload.varint();
  const auto description = nlohmann::json::parse(read_short_text(payload), nullptr, false);
  const auto build_id = description.find("build_id");
  const bool has_one = build_id != description.end() && build_id->is_string();
  build_ids_[{id, 0}] = has_one ? build_id->get<std::string>() : "";
}

void SystemEvents::read_symbol(ByteCursor payload, ProcessId process) {
  payload.varint();  // the symbol's own id
  const Mapping& owner = mappings_[{index_of(process), payload.varint()}];
  const CodeModule& module = owner.module;
  const CodeRange range = read_range(payload, owner.change);
  const std::string_view text = read_short_text(payload);
  if (const auto managed = parse_dotnet_map_name(text, module.path)) {
    Frame frame = managed->frame(FrameKind::managed);
    if (equal_any_case(frame.module, module.name)) frame.module_path = module.path;
    unnamed_.code.add_function(process, range, frame);
  } else if (!text.empty()) {
    const DemangledName function = demangler_.demangle(without_jit_variant(text));
    if (is_left_to_binary(owner, range, function.name)) return;
    unnamed_.code.add_function(process, range,
                               {.name = function.name,
                                .module = module.name,
                                .kind = module.kind,
                                .overload = function.parameters,
                                .module_path = module.path,
                                .build_id = module.build_id});
  }
}

// The trace's symbol would hide the inlined calls and lines that the binary has for the same function.
bool SystemEvents::is_left_to_binary(const Mapping& owner, const CodeRange& range, std::string_view name) {
  const CodeModule& module = owner.module;
  if (!module.is_elf || !module.shows_inlined_calls || options_.elf_files == nullptr) return false;
  ElfBinary* binary = options_.elf_files->find(module);
  if (binary == nullptr || !binary->has_debug_info()) return false;
  const std::optional<ElfSymbol> same = binary->symbol_at(range.start - owner.start + module.file_offset);
  return same && (demangler_.demangle(same->name).name == name || demangler_.demangle_as_perf(same->name).name == name);
}

void SystemEvents::finish() {
  if (!unnamed_.code.has_mappings()) return;
  // Only the kernel's own threads start in the kernel.
  unnamed_.is_thread_start = [user_pids = std::move(pids_with_user_code_)](const Process& process, const Frame& frame) {
    return frame.kind == FrameKind::kernel ? !user_pids.contains(process.pid) : can_start_thread(frame);
  };
  unnamed_.truncation_advice =
      "the recorder unwinds only the innermost few kilobytes of a stack. --repair-stacks restores the callers that "
      "neighbouring samples show";
}

}  // namespace t2s::nettrace
