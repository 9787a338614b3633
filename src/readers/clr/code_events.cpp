#include "code_events.hpp"

#include <array>
#include <utility>

#include "method_name.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::clr {
namespace {

enum class Subject : std::uint8_t { method, module, map };
enum class When : std::uint8_t { load, unload, at_start, at_end };

struct CodeEventType {
  Provider provider;
  std::uint32_t id;
  Subject subject;
  When when;
};

constexpr std::array<CodeEventType, 15> code_event_types{{
    {Provider::rundown, rundown_event::method_at_end, Subject::method, When::at_end},
    {Provider::rundown, rundown_event::method_at_start, Subject::method, When::at_start},
    {Provider::rundown, rundown_event::module_at_end, Subject::module, When::at_end},
    {Provider::rundown, rundown_event::module_at_start, Subject::module, When::at_start},
    {Provider::runtime, runtime_event::method_load, Subject::method, When::load},
    {Provider::runtime, runtime_event::method_unload, Subject::method, When::unload},
    {Provider::runtime, runtime_event::module_load, Subject::module, When::load},
    {Provider::runtime, runtime_event::module_unload, Subject::module, When::unload},
    {Provider::runtime, runtime_event::method_at_start, Subject::method, When::at_start},
    {Provider::runtime, runtime_event::method_at_end, Subject::method, When::at_end},
    {Provider::runtime, runtime_event::module_at_start, Subject::module, When::at_start},
    {Provider::runtime, runtime_event::module_at_end, Subject::module, When::at_end},
    {Provider::runtime, runtime_event::il_map, Subject::map, When::load},
    {Provider::rundown, rundown_event::il_map_at_start, Subject::map, When::at_start},
    {Provider::rundown, rundown_event::il_map_at_end, Subject::map, When::at_end},
}};

const CodeEventType* find_type(Provider provider, std::uint32_t id) {
  for (const CodeEventType& type : code_event_types) {
    if (type.provider == provider && type.id == id) return &type;
  }
  return nullptr;
}

CodeChange change_of(When when, Nanos time) {
  if (when == When::at_start) return CodeChange::present_at_start();
  if (when == When::at_end) return CodeChange::present_at_end();
  return when == When::load ? CodeChange::load(time) : CodeChange::unload(time);
}

namespace method_layout {
constexpr std::size_t id = 0;         // u64
constexpr std::size_t module_id = 8;  // u64
constexpr std::size_t start = 16;     // u64
constexpr std::size_t size = 24;      // u32
constexpr std::size_t token = 28;     // u32
constexpr std::size_t flags = 32;     // u32
constexpr std::size_t names = 36;     // three strings: the type, the method and the signature
}  // namespace method_layout

// Three bits of a method's flags are its tier. Runtimes that have no tiers leave them zero.
bool is_unoptimised(std::uint32_t flags) {
  enum Tier : std::uint8_t { least_optimised = 1, quick = 3, quick_with_counters = 6 };
  const std::uint32_t tier = (flags >> 7) & 7;
  return tier == least_optimised || tier == quick || tier == quick_with_counters;
}

// The count is followed by that many u32 offsets in the IL, and then by as many in the compiled code.
namespace il_map_layout {
constexpr std::size_t method_id = 0;  // u64
constexpr std::size_t extent = 16;    // u8; 0 is the main part of the code
constexpr std::size_t count = 17;     // u16
}  // namespace il_map_layout

namespace module_layout {
constexpr std::size_t id = 0;      // u64
constexpr std::size_t paths = 24;  // two strings: the IL file and the precompiled file
// Version 2 of the event goes on after the paths, with the IL file's PDB.
constexpr std::size_t pdb_guid_after_paths = 2;
constexpr std::size_t pdb_path_after_paths = 22;  // a string, after the GUID and a u32 age
}  // namespace module_layout

void read_module_pdb(ByteCursor after_paths, CodeModule& module) {
  if (after_paths.left() <= module_layout::pdb_path_after_paths) return;
  ByteCursor fields = after_paths.at(module_layout::pdb_guid_after_paths);
  PdbIdentity identity;
  identity.guid = read_guid(fields);
  identity.age = fields.u32();
  module.pdb_path = fields.utf16_string();
  identity.name = base_name(module.pdb_path);
  if (!identity.name.empty()) module.set_pdb(identity);
}

}  // namespace

// The raw view's frames are those that the trace names, and nothing more.
CodeEvents::CodeEvents(CodeMap& code, ModuleCase module_case, const Needs& needs)
    : code_(code), module_case_(module_case) {
  if (needs.lines && needs.readable) code_.want_lines();
}

bool CodeEvents::wants(Provider provider, std::uint32_t id) { return find_type(provider, id) != nullptr; }

bool CodeEvents::read(const Event& event, ProcessId process, std::uint64_t writer) {
  const CodeEventType* type = find_type(event.provider, event.id);
  if (type == nullptr) return false;
  const CodeChange change = change_of(type->when, event.time);
  if (type->subject == Subject::module) {
    read_module(event.payload, process, change);
    return false;
  }
  if (type->subject == Subject::map) {
    if (code_.wants_lines()) read_map(event.payload, {process, writer}, change);
    return false;
  }
  read_method(event.payload, {process, writer}, change);
  return type->when == When::load || type->when == When::unload;
}

void CodeEvents::read_method(ByteCursor payload, Writer writer, CodeChange change) {
  // A stub has no name worth showing. Mono sets both flags on its wrappers and dynamic methods, which do have one.
  constexpr std::uint32_t compiled = 0x8;
  constexpr std::uint32_t runtime_stub = 0x10;
  const std::uint32_t flags = payload.at(method_layout::flags).u32();
  if ((flags & (runtime_stub | compiled)) == runtime_stub) return;

  ByteCursor names = payload.at(method_layout::names);
  read_method_name(names, name_);
  read_parameters(names, signature_);
  const CodeRange range{payload.at(method_layout::start).u64(), payload.at(method_layout::size).u32(), change};
  const MethodSource source{payload.at(method_layout::module_id).u64(), payload.at(method_layout::token).u32(),
                            (flags & compiled) == 0, is_unoptimised(flags)};
  code_.add_method(writer.first, range, {.name = name_, .signature = signature_, .kind = FrameKind::managed}, source);
  saw_method_ = true;
  if (!code_.wants_lines() || source.is_precompiled) return;

  const std::uint64_t id = payload.at(method_layout::id).u64();
  Unpaired earlier = std::exchange(unpaired_[writer], change.is_load ? Unpaired{id, {}, range, source} : Unpaired{});
  if (earlier.map && earlier.method_id == id && !change.is_load)
    code_.add_il_map(writer.first, range, source, std::move(*earlier.map));
}

void CodeEvents::read_map(ByteCursor payload, Writer writer, CodeChange change) {
  if (payload.at(il_map_layout::extent).u8() != 0) return;
  const std::uint64_t id = payload.at(il_map_layout::method_id).u64();
  ByteCursor offsets = payload.at(il_map_layout::count);
  const std::size_t count = offsets.u16();
  ByteCursor il_offsets = offsets.take(count * sizeof(std::uint32_t));
  std::vector<IlMap::Entry> entries(count);
  for (IlMap::Entry& entry : entries) entry = {offsets.u32(), il_offsets.u32()};
  IlMap map(entries);

  Unpaired& unpaired = unpaired_[writer];
  if (!change.is_load) {
    unpaired = {id, std::move(map)};
  } else if (unpaired.range && unpaired.method_id == id) {
    code_.add_il_map(writer.first, *unpaired.range, unpaired.source, std::move(map));
    unpaired = {};
  }
}

void CodeEvents::read_module(ByteCursor payload, ProcessId process, CodeChange change) {
  ByteCursor fields = payload.at(module_layout::paths);
  const std::string il_path = fields.utf16_string();
  const std::string precompiled_path = fields.utf16_string();
  std::string_view name = module_name_of(il_path);
  if (il_path == precompiled_path) remove_suffix_any_case(name, ".ni");
  CodeModule module{module_case_ == ModuleCase::lower ? to_lower(name) : std::string(name), FrameKind::managed,
                    il_path};
  module.is_assembly = true;
  read_module_pdb(fields, module);
  code_.add_managed_module(process, payload.at(module_layout::id).u64(), change, std::move(module));
}

}  // namespace t2s::clr
